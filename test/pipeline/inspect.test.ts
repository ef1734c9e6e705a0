import { describe, expect, it } from 'vitest';
import { presetArray } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { inspect } from '../../src/pipeline/inspect.ts';

const sampleRate = 16_000;
const scene = (array) =>
  simulate({
    array,
    seconds: 4,
    room: { rt60: 0.25 },
    talkers: [{ azimuthDeg: 20 }],
    noises: [{ kind: 'pink', snrDb: 10 }],
  });
const { mixture, array } = scene('ring:8x0.08');
const good = mixture.channels;
const faultsOf = ({ channels }) => channels.map(({ faults }) => faults.join());

describe('inspect', () => {
  it('measures levels against full scale', () => {
    const sine = Float32Array.from({ length: sampleRate }, (_, n) => 0.1 + 0.5 * Math.sin((2 * Math.PI * n) / 16));
    const { frames, channels, problems } = inspect({ sampleRate, channels: [sine] });
    expect(frames).toBe(sampleRate);
    expect(channels[0]).toMatchObject({
      rms: expect.closeTo(Math.sqrt(0.135), 5),
      peak: expect.closeTo(0.6, 5),
      offset: expect.closeTo(0.1, 5),
      clippedShare: 0,
    });
    expect(problems).toEqual([]);
  });

  it('finds nothing wrong with a good recording and its array', () => {
    expect(inspect(mixture, { array })).toMatchObject({ problems: [], geometry: { fits: true } });
  });

  it('does not blame the positions for a talker close to a wide array, and leaves a very wide one unjudged', () => {
    const near = simulate({
      array: 'line:8x0.15',
      seconds: 3,
      talkers: [{ azimuthDeg: 50, distance: 1 }],
      noises: [{ snrDb: 20 }],
    });
    expect(inspect(near.mixture, { array: near.array })).toMatchObject({ problems: [], geometry: { fits: true } });
    const microphones = array.microphones.map((position) => position.map((value) => 30 * value));
    expect(inspect(mixture, { array: { microphones, unit: 'm' } }).geometry).toBeUndefined();
  });

  it('names each kind of fault', () => {
    const limit = 0.4 * good[1].reduce((peak, value) => Math.max(peak, value));
    const channels = [
      good[0],
      good[1].map((value) => Math.max(-limit, Math.min(limit, value))),
      good[2].map(() => 0),
      new Random(1).noise(good[0].length, limit),
      good[0],
      good[5].map((value) => 0.03 * value),
      good[6],
      good[7].map((value) => -value),
    ];
    const report = inspect({ sampleRate, channels });
    expect(faultsOf(report)).toEqual(['', 'clipped', 'dead', 'hissing', 'copied', 'far-off', '', 'inverted']);
    expect(report.problems).toHaveLength(6);
  });

  it('names two swapped channels, and an array that is described too small', () => {
    const swapped = inspect({ sampleRate, channels: good.with(1, good[4]).with(4, good[1]) }, { array });
    expect(swapped.geometry).toMatchObject({ fits: false, swapped: [1, 4] });
    expect(swapped.problems).toEqual([expect.stringMatching(/Channels 1 and 4 seem to be swapped/)]);
    const microphones = array.microphones.map((position) => position.map((value) => value / 2));
    expect(inspect(mixture, { array: { microphones } }).problems).toEqual([expect.stringMatching(/do not fit/)]);
  });

  it("names a device's processed channel, which is a problem only if it is taken for a microphone", () => {
    const device = scene('respeaker-usb');
    const cleaned = device.dry.channels[0].map((value, n) => value + 0.05 * device.noise.channels[0][n]);
    const stream = { sampleRate, channels: [cleaned, ...device.mixture.channels, cleaned.map(() => 0)] };
    const known = inspect(stream, { array: presetArray('respeaker-usb') });
    expect(faultsOf(known)).toEqual(['processed', '', '', '', '', 'dead']);
    expect(known.problems).toEqual([]);
    expect(inspect(stream).problems).toContainEqual(expect.stringMatching(/Channel 0 .* processed/));
  });

  it.each([0, 1, 100, 3000])('works on %d samples', (length) => {
    const channels = good
      .with(
        2,
        good[2].map(() => 0),
      )
      .map((samples) => samples.subarray(0, length));
    const report = inspect({ sampleRate, channels }, { array });
    expect(report.frames).toBe(length);
    expect(report.geometry).toBeUndefined();
    expect(faultsOf(report).join('')).toBe(length > 1 ? 'dead' : '');
    expect(JSON.stringify(report)).not.toMatch(/null/);
  });
});
