import { describe, expect, it } from 'vitest';
import { linearArray, presetArray } from '../../arrays/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { LiveVoice } from '../../src/web/live-voice.ts';
import { heldVowel } from './held-vowel.ts';

const RATE = 16_000;
const START = 5;
const second = (hz, channelCount) => heldVowel({ hz, channelCount, seconds: 1, sampleRate: RATE });
const UNPLUGGED = { channels: [] };
const ENDED = { channels: [new Float32Array(RATE)] };

/** Plays one second of each part, in blocks as Web Audio does. */
function play(parts, settings = {}) {
  const messages = [];
  const voice = new LiveVoice(RATE, settings, (message) => messages.push(message));
  const output = new Float32Array(parts.length * RATE);
  for (let start = 0; start < output.length; start += 128) {
    const block = parts[Math.floor(start / RATE)].channels.map((samples) =>
      samples.subarray(start % RATE).slice(0, 128),
    );
    voice.render(block, output.subarray(start, start + 128), START + start / RATE);
  }
  const pitches = messages.filter(({ type }) => type === 'pitch').map(({ pitch }) => pitch);
  return {
    aligned: output.subarray(voice.latencySamples),
    pitches,
    pitchAt: (seconds) => pitches.find(({ time }) => time >= START + seconds).f0,
    warnings: messages.filter(({ type }) => type === 'warning').map(({ message }) => message),
  };
}

describe('LiveVoice', () => {
  it('gives the live enhancer’s samples, late by exactly the stated latency', () => {
    const part = second(150, 2);
    const { aligned } = play([part]);
    expect(aligned).toEqual(enhance(part, { live: true }).channels[0].subarray(0, aligned.length));
  });

  it('stays on time through disconnections and changes of the channel count', () => {
    const parts = [UNPLUGGED, second(150, 3), ENDED, second(200, 4), second(120, 1), UNPLUGGED, second(180, 8)];
    const { aligned, pitches, pitchAt } = play(parts);
    parts.forEach((part, index) => {
      const heard = aligned.subarray(index * RATE, (index + 0.9) * RATE);
      if (part.vowel) expect(heard).toEqual(enhance(part, { live: true }).channels[0].subarray(0, heard.length));
      else expect(Math.max(...heard.subarray(0.1 * RATE).map(Math.abs))).toBe(0);
    });
    expect(parts.map((_, index) => 10 * Math.round(pitchAt(index + 0.3) / 10))).toEqual([0, 150, 0, 200, 120, 0, 180]);
    for (const [frame, { time }] of pitches.entries()) expect(time).toBeCloseTo(START + frame / 100, 6);
  });

  it('goes on without the geometry, and says so once, while the input does not fit it', () => {
    const settings = { array: linearArray({ count: 4, spacing: 0.05 }), azimuthDeg: 90 };
    const { pitchAt, warnings } = play([second(150, 2), ENDED, second(200, 4)], settings);
    expect(pitchAt(0.3)).toBeCloseTo(150, -0.5);
    expect(pitchAt(2.3)).toBeCloseTo(200, -0.5);
    expect(warnings.filter((warning) => warning.includes('without a geometry'))).toHaveLength(1);
  });

  it('is ready for the stream of a device with a channel map', () => {
    const { pitchAt, warnings } = play([second(150, 6)], { array: presetArray('respeaker-usb') });
    expect(pitchAt(0.3)).toBeCloseTo(150, -0.5);
    expect(warnings.join()).not.toContain('without a geometry');
  });
});
