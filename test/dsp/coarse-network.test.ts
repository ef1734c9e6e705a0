import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { CoarseNetwork } from '../../src/dsp/coarse-network.ts';
import { Network } from '../../src/dsp/network.ts';
import { Random } from '../../src/dsp/random.ts';
import { vectors } from '../../src/kernels/vectors.ts';

const [QUICK_LENGTH, SLOW_LENGTH, COLUMNS] = [101, 50, 24];

it('gives what the exact network gives, but for rounding', () => {
  const check = (seed, quickCount, slowCount, unitCount) => {
    const random = new Random(seed);
    const place = (length) => Math.floor(random.uniform(0, length - COLUMNS));
    const starts = Float32Array.from([
      ...Array.from({ length: slowCount }, () => QUICK_LENGTH + place(SLOW_LENGTH)),
      ...Array.from({ length: quickCount }, () => place(QUICK_LENGTH)),
    ]);
    const weights = [random.noise((starts.length + 1) * unitCount, 0.5), random.noise(unitCount + 1, 0.5)];
    const exact = new Network(weights, starts, COLUMNS);
    const coarse = new CoarseNetwork(weights, starts, COLUMNS, QUICK_LENGTH);
    const v = vectors();
    const inputs = v.load(random.noise(QUICK_LENGTH + SLOW_LENGTH, 5));
    coarse.setSlowInputs(v, v.slice(inputs, QUICK_LENGTH, SLOW_LENGTH));
    const error = v.sub(coarse.apply(v, v.slice(inputs, 0, QUICK_LENGTH)), exact.apply(v, inputs));
    expect(v.maximum(v.abs(error))).toBeLessThan(0.02);
  };
  const counts = [fc.integer({ min: 1, max: 32 }), fc.integer({ min: 1, max: 6 }), fc.constantFrom(3, 9, 12)];
  fc.assert(fc.property(fc.nat(), ...counts, check), { seed: 1 });
});
