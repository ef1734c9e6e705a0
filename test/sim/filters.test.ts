import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { addFiltered } from '../../sim/filters.ts';
import { Random } from '../../src/dsp/random.ts';

it('filters as a plain convolution does, at any length and delay', async () => {
  const size = (max) => fc.integer({ min: 1, max });
  const holds = (tapCount, length, delay) => {
    const random = new Random(length);
    const inputs = [random.noise(length), random.noise(length)];
    const filters = [0, 1, 2].map(() => inputs.map(() => random.noise(tapCount)));
    const targets = filters.map(() => new Float32Array(700).fill(1));
    addFiltered(targets, filters, inputs, delay);
    const expected = (row, at) =>
      row.reduce(
        (sum, taps, j) => taps.reduce((part, tap, k) => part + tap * (inputs[j][at - delay - k] ?? 0), sum),
        1,
      );
    const errors = targets.flatMap((target, i) =>
      [...target].map((value, at) => Math.abs(value - expected(filters[i], at))),
    );
    expect(Math.max(...errors)).toBeLessThan(1e-4);
  };
  await fc.assert(fc.property(size(100), size(900), fc.integer({ min: -400, max: 800 }), holds), {
    seed: 1,
    numRuns: 25,
  });
});

it('applies a filter that is longer than any transform', () => {
  const taps = new Float32Array(300_000);
  taps[299_990] = 2;
  const target = new Float32Array(300_000);
  addFiltered([target], [[taps]], [Float32Array.of(1, 3)]);
  expect([...target.subarray(299_989, 299_993)]).toEqual([0, 2, 6, 0].map((value) => expect.closeTo(value, 4)));
});
