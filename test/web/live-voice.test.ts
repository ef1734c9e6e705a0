import { describe, expect, it } from 'vitest';
import { linearArray, presetArray } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { LiveVoice } from '../../src/web/live-voice.ts';
import { add, between, levelDb, RATE, scaled, snrDb } from '../support/signals.ts';
import { heldVowel } from './held-vowel.ts';
import { largestStep, render, START, secondsOf } from './render.ts';

const second = (hz, channelCount) => heldVowel({ hz, channelCount, seconds: 1, sampleRate: RATE });
const UNPLUGGED = { channels: [] };
const ENDED = { channels: [new Float32Array(RATE)] };

const play = (parts, settings, onSecond) => render(LiveVoice, parts, settings, onSecond);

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

describe('LiveVoice’s bypass', () => {
  const part = heldVowel({ hz: 150, channelCount: 3, seconds: 3, sampleRate: RATE });

  it('fades to the first microphone and back, in time, to an enhancer that has gone on', () => {
    const { aligned } = play(secondsOf(part), {}, (voice, second) => voice.update({ bypass: second === 1 }));
    const plain = play(secondsOf(part)).aligned;
    expect(between(aligned, 1, 1.9)).toEqual(between(part.channels[0], 1, 1.9));
    expect(between(aligned, 2)).toEqual(between(plain, 2));
    expect(largestStep(aligned)).toBeLessThanOrEqual(Math.max(largestStep(plain), largestStep(part.channels[0])));
  });

  it.each([
    ['dead', (samples) => samples.map(() => 0)],
    ['stuck at an offset', (samples) => samples.map(() => 0.2)],
    ['left with its own faint noise', (samples) => scaled(samples, 1e-3)],
    ['not finite', (samples) => samples.map(() => Number.NaN)],
  ])('passes over a first microphone that is %s', (_, spoil) => {
    const channels = part.channels.with(0, spoil(part.channels[0]));
    const { aligned } = play(secondsOf({ channels }).slice(0, 1), { bypass: true });
    expect(aligned).toEqual(part.channels[1].subarray(0, aligned.length));
  });

  it('takes a microphone of the array, and only true or false', () => {
    const { aligned } = play(secondsOf(part).slice(0, 1), { bypass: true, channels: [2, 1] });
    expect(aligned).toEqual(part.channels[2].subarray(0, aligned.length));
    expect(() => play([], { bypass: 'no' })).toThrow('true or false');
  });
});

describe('LiveVoice on speech in noise', () => {
  const turns = [
    [1, 2.5],
    [4, 5],
  ];
  const { mixture } = simulate({
    array: { microphones: [[0, 0, 0]] },
    seconds: 6,
    talkers: [{ turns }],
    noises: [{ kind: 'pink', field: 'sensor', snrDb: 15 }],
  });
  const parts = secondsOf(mixture);

  it('tells on the context’s clock when speech starts and ends, also when a new format cuts it short', () => {
    const { events } = play([...parts, ...parts.slice(0, 2), second(150, 2)]);
    const [starts, ends] = ['speechstart', 'speechend'].map((name) => events(name).map(({ time }) => time - START));
    const near = (time) => expect.closeTo(time, 0);
    expect(starts.slice(0, 3)).toEqual([1, 4, 7].map(near));
    expect(ends.slice(0, 3)).toEqual([2.5, 5, 8].map(near));
  });

  it('changes its attenuation with no click, and is then as if it had begun so', () => {
    const change = (voice, second) => second === 3 && voice.update({ maxAttenuationDb: 6 });
    const [changed, mild] = [play(parts, {}, change).aligned, play(parts, { maxAttenuationDb: 6 }).aligned];
    const noiseDb = (...times) => levelDb(between(changed, ...times), between(mixture.channels[0], ...times));
    expect(noiseDb(2.7, 2.9)).toBeLessThan(-12);
    expect(noiseDb(3.1, 3.8)).toBeCloseTo(-6, 0);
    expect(largestStep(between(changed, 2.9, 3.1))).toBeLessThanOrEqual(largestStep(between(mild, 2.9, 3.1)) * 1.01);
    expect(snrDb(between(mild, 3.05), between(changed, 3.05))).toBeGreaterThan(40);
  });

  it('keeps the attenuation for a stream of another format', () => {
    const change = (voice, second) => second === 0 && voice.update({ maxAttenuationDb: 0 });
    const { aligned } = play([second(150, 2), parts[0]], {}, change);
    expect(levelDb(between(aligned, 1.2, 1.9), between(parts[0].channels[0], 0.2, 0.9))).toBeCloseTo(0, 0);
  });
});

describe('LiveVoice’s playback', () => {
  const { mixture, playback, speech, array } = simulate({
    array: 'line:2x0.1',
    seconds: 7,
    room: { rt60: 0.25 },
    talkers: [{ start: 5, distance: 0.6 }],
    loudspeakers: [{ delaySeconds: 0.08 }],
    noises: [{ field: 'sensor', snrDb: 45 }],
  });
  const [played] = playback.channels;
  const silent = played.map(() => 0);
  const withPlayback = (channels) => secondsOf({ channels: mixture.channels, playback: channels });
  const echoLeftDb = (output) => levelDb(between(output, 3.5, 4.9), between(mixture.channels[0], 3.5, 4.9));

  it.each([
    ['mono', [played]],
    ['stereo that one loudspeaker plays', [played, played], 1],
    ['one side of stereo', [silent, played]],
    ['the centre of six channels', [silent, silent, played, silent, silent, silent]],
  ])('cancels %s from the second input, and keeps the near talker', (_, channels, playbackChannelCount) => {
    const { aligned } = play(withPlayback(channels), { hasPlayback: true, playbackChannelCount });
    expect(echoLeftDb(aligned)).toBeLessThan(-25);
    expect(levelDb(between(aligned, 5, 6.9), between(speech.channels[0], 5, 6.9))).toBeGreaterThan(-8);
  });

  it('does not take the loudspeaker for a talker', () => {
    const listed = (hasPlayback) =>
      play(withPlayback([played]).slice(0, 5), { array, talkers: true, hasPlayback, playbackChannelCount: 1 })
        .events('talkers')
        .filter(({ time, talkers }) => time > START + 3 && talkers.length > 0);
    expect(listed(false)).not.toEqual([]);
    expect(listed(true)).toEqual([]);
  });

  it('cancels a loopback channel', () => {
    const parts = secondsOf({ channels: [...mixture.channels, played] }).slice(0, 5);
    const { aligned, warnings } = play(parts, { playbackChannels: [2] });
    expect(echoLeftDb(aligned)).toBeLessThan(-25);
    expect(warnings).toEqual([]);
  });

  it('changes nothing while it is not connected', () => {
    const part = second(150, 2);
    const [plain, ready] = [false, true].map((hasPlayback) => play([part], { hasPlayback }).aligned);
    expect(snrDb(between(plain, 0, 0.9), between(ready, 0, 0.9))).toBeGreaterThan(40);
  });

  it.each([0, 1.5, 9])('refuses %d loudspeakers', (playbackChannelCount) => {
    expect(() => play([], { hasPlayback: true, playbackChannelCount })).toThrow(/playback/);
  });

  it('says once that a second input needs the option', () => {
    expect(play(withPlayback([played]).slice(0, 1)).warnings).toEqual([expect.stringContaining('playback: true')]);
  });
});

describe('LiveVoice with two talkers at an array', () => {
  const [left, right] = [70, 200].map((azimuthDeg, seed) =>
    simulate({
      array: 'ring:4x0.1',
      seconds: 6,
      seed: seed + 1,
      talkers: [{ azimuthDeg, distance: 100 }],
      noises: [{ field: 'sensor', snrDb: 30 }],
    }),
  );
  const channels = left.mixture.channels.map((samples, channel) => add(samples, right.mixture.channels[channel]));
  const settings = { array: left.array, azimuthDeg: 70, beamOnly: true };
  const gainDb = (output, { speech }, ...times) =>
    snrDb(between(speech.channels[0], ...times), between(output, ...times)) -
    snrDb(between(speech.channels[0], ...times), between(channels[0], ...times));

  it('turns from one to the other with no click', () => {
    const turn = (voice, second) => second === 3 && voice.update({ azimuthDeg: 200 });
    const { aligned } = play(secondsOf({ channels }), settings, turn);
    expect(gainDb(aligned, left, 1.5, 2.9)).toBeGreaterThan(4);
    expect(gainDb(aligned, right, 3.5, 5.9)).toBeGreaterThan(4);
    expect(largestStep(between(aligned, 2.9, 3.1))).toBeLessThan(1.2 * largestStep(between(channels[0], 2.9, 3.1)));
  });

  it('keeps a direction that was given while the input did not fit', () => {
    const parts = [second(150, 2), second(150, 2), ...secondsOf({ channels }).slice(0, 3)];
    const { aligned } = play(parts, settings, (voice, second) => second === 1 && voice.update({ azimuthDeg: 200 }));
    expect(gainDb(between(aligned, 2), right, 1.5, 2.9)).toBeGreaterThan(4);
  });

  it('changes nothing on a change that it refuses', () => {
    const parts = secondsOf({ channels }).slice(0, 1);
    const filtered = { ...settings, beamOnly: false };
    const { aligned } = play(parts, filtered, (voice) => {
      expect(() => voice.update({ bypass: true, maxAttenuationDb: 0, azimuthDeg: Number.NaN })).toThrow('azimuth');
      expect(() => voice.update({ maxAttenuationDb: -1, azimuthDeg: 200 })).toThrow('0 dB or more');
      expect(() => voice.update({ bypass: 1, azimuthDeg: 200 })).toThrow('true or false');
      expect(() => voice.update({ azimuthDeg: null, elevationDeg: 10 })).toThrow('half a direction');
    });
    expect(aligned).toEqual(play(parts, filtered).aligned);
  });

  it('tells who speaks from where, and that nobody does once the input is gone', () => {
    const parts = [...secondsOf(left.mixture).slice(0, 3), ...secondsOf(right.mixture).slice(0, 3), ENDED, ENDED];
    const events = play(parts, { array: left.array, talkers: true }).events('talkers');
    const lastBefore = (seconds) =>
      events.findLast(({ time, talkers }) => time < START + seconds && talkers.length > 0);
    expect(lastBefore(3).talkers[0]).toMatchObject({ talker: 0, azimuthDeg: expect.closeTo(70, -1) });
    expect(lastBefore(6).talkers[0]).toMatchObject({ talker: 1, azimuthDeg: expect.closeTo(200, -1) });
    expect(events.at(-1).talkers).toEqual([]);
    expect(() => play([], { talkers: true })).toThrow('give the array');
  });
});
