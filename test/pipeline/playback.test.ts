import { describe, expect, it } from 'vitest';
import { presetArray } from '../../arrays/index.ts';
import { Enhancer, enhance, locate, PitchTracker, trackPitch } from '../../src/index.ts';
import { call } from '../echo/calls.ts';
import { audioOf, between, levelDb, RATE } from '../support/signals.ts';

const { mixture, playback, near } = call({ seconds: 5, talkerStart: 3.5 });
const [[heard], [played]] = [mixture.channels, playback.channels];
const format = { sampleRate: RATE, channelCount: 1 };

/** A live enhancer's output, with the playback pushed while `isPlaying(time)`. */
function streamed(isPlaying) {
  const enhancer = new Enhancer({ ...format, playback: format });
  const output = [];
  const collect = (samples) => output.push(...samples);
  for (let start = 0; start < heard.length; start += 160) {
    if (isPlaying(start / RATE)) enhancer.pushPlayback([played.subarray(start, start + 160)]);
    enhancer.push([heard.subarray(start, start + 160)], collect);
  }
  enhancer.flush(collect);
  return Float32Array.from(output);
}

describe.each([false, true])('with its playback, live: %s', (live) => {
  it('enhance removes the loudspeaker and keeps the talker', () => {
    const [output] = enhance(mixture, { playback, live }).channels;
    expect(levelDb(between(output, 2, 3.4), between(heard, 2, 3.4))).toBeLessThan(-40);
    expect(Math.abs(levelDb(between(output, 3.5), between(near[0], 3.5)))).toBeLessThan(2);
  });

  it("trackPitch finds next to no voice in the loudspeaker's", () => {
    const voicedShare = (options) =>
      trackPitch(mixture, { live, ...options })
        .f0.subarray(200, 340)
        .filter(Boolean).length / 140;
    expect(voicedShare({})).toBeGreaterThan(0.5);
    expect(voicedShare({ playback })).toBeLessThan(0.05);
  });
});

it('locates the talker and not the louder loudspeaker', () => {
  const array = presetArray('respeaker-usb');
  const scene = call({ array, seconds: 5, talkerStart: 2, loudspeakers: [{ azimuthDeg: 250, distance: 0.6 }] });
  expect(locate(scene.mixture, { array }).azimuthDeg).toBeCloseTo(250, -1);
  expect(locate(scene.mixture, { array, playback: scene.playback }).azimuthDeg).toBeCloseTo(90, -1);
});

it('gives one result for a recording, a loopback channel and pushed blocks', () => {
  const [output] = enhance(mixture, { playback, live: true }).channels;
  expect(enhance(audioOf([played, heard]), { playbackChannels: [0], live: true }).channels[0]).toEqual(output);
  expect(streamed(() => true)).toEqual(output);
});

it('does not mind playback that is pushed long before it sounds', () => {
  const enhancer = new Enhancer({ ...format, playback: format });
  const output = [];
  const collect = (samples) => output.push(...samples);
  enhancer.pushPlayback([played]);
  enhancer.push([heard], collect);
  enhancer.flush(collect);
  expect(Float32Array.from(output)).toEqual(streamed(() => true));
});

it('takes playback that is not pushed as silence', () => {
  expect(streamed(() => false)).toEqual(enhance(mixture, { live: true }).channels[0]);
});

it.each([16_000, 48_000])("adds no live latency for a device's loopback at %d Hz", (sampleRate) => {
  const device = { sampleRate, channelCount: 6, array: presetArray('respeaker-usb') };
  for (const Stream of [Enhancer, PitchTracker]) {
    expect(new Stream(device).latencySamples).toBe(new Stream({ ...device, playbackChannels: [] }).latencySamples);
  }
});

it('refuses playback that is given twice, wrongly or not at all', () => {
  const pair = audioOf([heard, played]);
  expect(() => enhance(pair, { playback, playbackChannels: [1] })).toThrow(/playback once/);
  expect(() => enhance(pair, { channels: [0, 1], playbackChannels: [1] })).toThrow(/cannot be microphones too/);
  expect(() => enhance(mixture, { playback: audioOf([Float32Array.of(Number.NaN)]) })).toThrow(/In the playback/);
  expect(() => new Enhancer(format).pushPlayback([played])).toThrow(/give its format/);
});
