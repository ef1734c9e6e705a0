import { expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { ENHANCER_PRESETS, enhance, locate, trackPitch } from '../../src/index.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { withCheckedArena } from '../support/checked-arena.ts';

it.each([
  [
    'a vector of the last step',
    (v) => ((ones) => vectors().sum(ones))(v.fill(8, 1)),
    /sum got a vector from fill that has ended/,
  ],
  ['a released vector', (v) => ((x, y) => [v.release(x), v.sum(y)])(v.fill(8, 1), v.fill(8, 2)), /has ended/],
  ['unequal lengths', (v) => v.add(v.fill(16, 1), v.fill(8, 1)), /add needs 16 elements, but got 8/],
  ['a store past the end', (v) => v.store(new Float32Array(16), v.fill(8, 1)), /store needs 16/],
])('the checked arena refuses %s', (_, misuse, message) => {
  expect(() => withCheckedArena(() => misuse(vectors()))).toThrow(message);
});

const { mixture, array } = simulate({
  array: 'ring:4x0.05',
  seconds: 1.5,
  room: { rt60: 0.4 },
  noises: [{ snrDb: 10 }],
});

it.each([
  ...[false, true].flatMap((live) => [
    [enhance, { live, dereverberation: 'on' }],
    [trackPitch, { live }],
  ]),
  ...ENHANCER_PRESETS.map((preset) => [enhance, { preset, channels: [0] }]),
  [enhance, { array, beamformer: 'superdirective' }],
  [trackPitch, { method: 'bf-cml' }],
  [locate, { array }],
])('%o misuses no vector: %#', (job, options) => {
  expect(withCheckedArena(() => job(mixture, options))).toEqual(job(mixture, options));
});
