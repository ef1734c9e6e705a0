import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { Kept, vectors } from '../../src/kernels/vectors.ts';
import { Gru, Linear } from '../../src/nn/layers.ts';
import { Weights } from '../../src/nn/weights.ts';

const base64 = (values) => new Uint8Array(values.buffer).toBase64();
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** A layer's stored tensors, and what it should make of a column. */
function drawLayer(random, inputs, units, suffix = '') {
  const integers = new Int8Array(units * inputs).map(() => random.uniform(-127, 127));
  const [scales, biases] = [0.01, 1].map((size) => Float16Array.from(random.noise(units, size)));
  const tensors = {
    [`weight${suffix}`]: { shape: [units, inputs], values: base64(integers), scales: base64(scales) },
    [`bias${suffix}`]: { shape: [units], values: base64(biases) },
  };
  const of = (column) =>
    Array.from(biases, (bias, unit) =>
      column.reduce((sum, x, k) => sum + scales[unit] * integers[unit * inputs + k] * x, bias),
    );
  return { tensors, of };
}

it('multiplies as double precision does, in any shape and at any level', async () => {
  const check = (pairs, units, columns, level, rectified) => {
    const random = new Random(pairs * units);
    // Only a single column may have an odd number of inputs.
    const inputs = 2 * pairs - Number(columns === 1 && units % 2);
    const { tensors, of } = drawLayer(random, inputs, units);
    const x = random.noise(inputs * columns, level);
    const v = vectors();
    const outputs = new Linear(new Weights(tensors), { inputs, units, columns, rectified }).apply(v, v.load(x));
    expect(v.length(outputs)).toBe(units * columns);
    for (let column = 0; column < columns; column++) {
      of(x.filter((_, at) => at % columns === column)).forEach((sum, unit) => {
        const wanted = rectified ? Math.max(0, sum) : sum;
        expect(Math.abs(v.at(outputs, unit * columns + column) - wanted)).toBeLessThan(3e-3 * level + 1e-6);
      });
    }
  };
  const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 50 }), fc.constantFrom(1, 8, 24)];
  await fc.assert(fc.property(...sizes, fc.constantFrom(0, 1, 1e4), fc.boolean(), check), { seed: 1, numRuns: 40 });
});

it('steps a gated recurrent unit by its equations', () => {
  const random = new Random(1);
  const [fromInput, fromState] = [drawLayer(random, 5, 24, '_ih_l0'), drawLayer(random, 8, 24, '_hh_l0')];
  const gru = new Gru(new Weights({ ...fromInput.tensors, ...fromState.tensors }), { inputs: 5, units: 8 });
  const state = new Kept(8);
  let wanted = new Array(8).fill(0);
  for (let step = 0; step < 5; step++) {
    const x = random.noise(5, 2);
    const [a, b] = [fromInput.of(x), fromState.of(wanted)];
    wanted = wanted.map((last, unit) => {
      const [reset, update] = [unit, 8 + unit].map((at) => sigmoid(a[at] + b[at]));
      return (1 - update) * Math.tanh(a[16 + unit] + reset * b[16 + unit]) + update * last;
    });
    const v = vectors();
    expect(v.maximum(v.abs(v.sub(gru.step(v, v.load(x), state), v.load(Float32Array.from(wanted)))))).toBeLessThan(
      1e-3,
    );
  }
});
