import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { arrivalDelays, customArray, dot, namedArray, unitVector } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { DIRECTION_METHODS } from '../../src/direction/cross-spectra.ts';
import { DirectionFinder } from '../../src/direction/finder.ts';
import { directionFrames, directionLayout } from '../../src/direction/frames.ts';
import { sink } from '../../src/dsp/stage.ts';
import { describeContract } from '../support/contract.ts';

const RATE = 16_000;
const layout = directionLayout(RATE);
const ring = namedArray('ring:6x0.05');
const faint = [{ field: 'sensor', snrDb: 25 }];
const scene = (array, direction, more = {}) =>
  simulate({ array, seconds: 2, talkers: [{ distance: 30, ...direction }], noises: faint, ...more }).mixture.channels;
const framesFor = (array, finder) =>
  directionFrames({ sampleRate: RATE, channelCount: array.microphones.length }, layout, finder);

function find(channels, array, method) {
  const frames = [];
  const finder = new DirectionFinder(
    { layout, array, method },
    sink((frame) => frames.push(frame)),
  );
  const stage = framesFor(array, finder);
  stage.push(channels);
  stage.flush();
  return { found: finder.overall(), frames };
}

const angleDeg = (a, b) => (Math.acos(Math.min(1, dot(unitVector(a), unitVector(b)))) * 180) / Math.PI;
const azimuthError = (found, azimuthDeg) => angleDeg({ azimuthDeg: found.azimuthDeg }, { azimuthDeg });
const usual = scene(ring, { azimuthDeg: 217 });

for (const method of DIRECTION_METHODS) {
  describeContract(`DirectionFinder, ${method}`, {
    build: (next) => framesFor(ring, new DirectionFinder({ layout, array: ring, method }, next)),
    channels: usual,
  });
}

describe('direction finding', () => {
  it.each(DIRECTION_METHODS)('by %s is within a degree, at any level', (method) => {
    for (const gain of [1e-4, 1, 32_768]) {
      const { found } = find(
        usual.map((samples) => samples.map((value) => gain * value)),
        ring,
        method,
      );
      expect(azimuthError(found, 217)).toBeLessThan(1);
    }
  });

  it('finds any direction with microphones that fill a volume', () => {
    const array = customArray({
      microphones: [
        [0.06, 0.06, 0.06],
        [0.06, -0.06, -0.06],
        [-0.06, 0.06, -0.06],
        [-0.06, -0.06, 0.06],
      ],
    });
    const direction = fc.record({
      azimuthDeg: fc.integer({ min: 0, max: 359 }),
      elevationDeg: fc.integer({ min: -90, max: 90 }),
    });
    fc.assert(
      fc.property(direction, (truth) => {
        const { found } = find(scene(array, truth), array);
        expect(angleDeg(found, truth)).toBeLessThan(1.5);
        expect(found.ambiguity).toBe('none');
      }),
      { seed: 1, numRuns: 8 },
    );
  });

  it.each([
    ['a line along x', 'line:4x0.05', { azimuthDeg: 325 }, { azimuthDeg: 35 }, 'cone'],
    [
      'a line along y',
      [
        [0, 0],
        [0, 0.1],
      ],
      { azimuthDeg: 160 },
      { azimuthDeg: 20 },
      'cone',
    ],
    [
      'an upright line',
      [
        [0, 0, 0],
        [0, 0, 0.1],
      ],
      { azimuthDeg: 180, elevationDeg: 30 },
      { azimuthDeg: 0, elevationDeg: 30 },
      'cone',
    ],
    ['a ring', 'ring:6x0.1', { azimuthDeg: 70, elevationDeg: -40 }, { azimuthDeg: 70, elevationDeg: 40 }, 'mirror'],
    [
      'a wall',
      [
        [0, 0, 0],
        [0.1, 0, 0],
        [0, 0, 0.1],
      ],
      { azimuthDeg: 300, elevationDeg: -20 },
      { azimuthDeg: 60, elevationDeg: -20 },
      'mirror',
    ],
  ])('states what %s cannot tell apart', (_, shape, truth, reported, ambiguity) => {
    const array = typeof shape === 'string' ? namedArray(shape) : customArray({ microphones: shape });
    const { found } = find(scene(array, truth), array);
    expect(found.ambiguity).toBe(ambiguity);
    expect('elevationDeg' in found).toBe('elevationDeg' in truth);
    expect(angleDeg(found, reported)).toBeLessThan(2);
    expect(angleDeg(found.mirror, truth)).toBeLessThan(2);
  });

  it('points at the talker beside a louder machine, where SRP-PHAT and MUSIC point at the machine', () => {
    const noises = [{ kind: 'pink', azimuthDeg: 300, distance: 1.5, snrDb: -8 }, ...faint];
    const channels = scene(ring, { azimuthDeg: 60, distance: 1.5 }, { seconds: 4, room: { rt60: 0.3 }, noises });
    expect(azimuthError(find(channels, ring).found, 60)).toBeLessThan(5);
    for (const method of ['srp-phat', 'music'])
      expect(azimuthError(find(channels, ring, method).found, 300)).toBeLessThan(8);
  });

  it('is not pulled to broadside by diffuse noise', () => {
    const line = namedArray('line:6x0.05');
    const channels = scene(line, { azimuthDeg: 35 }, { seconds: 4, noises: [{ kind: 'pink', snrDb: -8 }, ...faint] });
    expect(azimuthError(find(channels, line).found, 35)).toBeLessThan(4);
  });

  it('follows turns over time, and holds through a pause', () => {
    const talkers = [40, 200].map((azimuthDeg) => ({ azimuthDeg, distance: 5 }));
    const { speech, noise } = simulate({
      array: ring,
      seconds: 10,
      talkers,
      noises: [{ kind: 'pink', snrDb: 15 }, ...faint],
    });
    const channels = noise.channels.map((samples, channel) =>
      samples.map((value, n) => value + (n < 6 * RATE ? speech.channels[channel][n] : 0)),
    );
    const { frames } = find(channels, ring);
    expect(frames.length).toBeGreaterThan(35);
    for (const frame of frames.filter(({ time }) => (time > 1 && time < 3) || time > 4)) {
      expect(azimuthError(frame, frame.time < 3 ? 40 : 200)).toBeLessThan(5);
    }
    expect(frames.at(-1).isHeld).toBe(true);
  });

  it('points at one of two talkers who take turns, never between them', () => {
    const small = namedArray('ring:4x0.032');
    const talkers = [0, 290].map((azimuthDeg) => ({ azimuthDeg, distance: 5 }));
    const { found } = find(scene(small, {}, { seconds: 8, turnSeconds: 2, talkers }), small);
    expect(Math.min(azimuthError(found, 0), azimuthError(found, 290))).toBeLessThan(3);
  });

  it('works with 64 microphones a metre across', () => {
    const array = namedArray('grid:8x8x0.1');
    const truth = { azimuthDeg: 111, elevationDeg: 45 };
    expect(angleDeg(find(scene(array, truth), array).found, truth)).toBeLessThan(1.5);
  });

  it('goes by the microphones that are left, and gives nothing when one is', () => {
    const only = (...kept) =>
      usual.map((samples, channel) => (kept.includes(channel) ? samples : samples.map(() => 0)));
    expect(azimuthError(find(only(1, 3, 5), ring).found, 217)).toBeLessThan(1.5);
    const { found } = find(only(0, 3), ring);
    expect(found.ambiguity).toBe('cone');
    expect(arrivalDelays(ring, found)[3]).toBeCloseTo(arrivalDelays(ring, { azimuthDeg: 217 })[3], 5);
    expect(find(only(2), ring)).toEqual({ found: undefined, frames: [] });
  });
});
