import * as fc from 'fast-check';
import Fft from 'fft.js';
import { expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { vectors } from '../../src/kernels/vectors.ts';

const random = new Random(7);
const read = (v, x) => Array.from({ length: v.length(x) }, (_, index) => v.at(x, index));
const of = (v, ...values) => v.load(Float32Array.from(values));

function expectClose(actual, wanted, tolerance) {
  expect(actual.length).toBe(wanted.length);
  expect(actual.reduce((most, value, index) => Math.max(most, Math.abs(value - wanted[index])), 0)).toBeLessThan(
    tolerance,
  );
}

it.each([32, 64, 128, 256, 512, 1024, 2048, 2 ** 18])('transforms %i points as fft.js does, and back', (size) => {
  const samples = random.noise(size);
  const reference = [];
  new Fft(size).realTransform(reference, samples);
  const part = (offset) =>
    Array.from({ length: size / 2 + 4 }, (_, bin) => (bin > size / 2 ? 0 : reference[2 * bin + offset]));
  const v = vectors();
  const spectrum = v.fft(v.load(samples), size);
  expectClose(read(v, spectrum), [...part(0), ...part(1)], 3e-6 * Math.sqrt(size));
  expectClose(read(v, v.inverseFft(spectrum)), samples, 3e-6);
});

it('has a cosine transform that is its own inverse but for N', () => {
  const values = random.noise(129);
  const v = vectors();
  expectClose(read(v, v.affine(v.cosineTransform(v.cosineTransform(v.load(values))), 1 / 256, 0)), values, 1e-5);
});

it('takes logarithms and exponentials over the whole range', () => {
  const exponents = Float32Array.from({ length: 1001 }, (_, index) => (index - 500) / 6.25);
  const powers = exponents.map(Math.exp);
  const v = vectors();
  expectClose(read(v, v.log(v.load(powers))), exponents, 2e-5);
  expectClose(
    read(v, v.div(v.exp(v.load(exponents)), v.load(powers))),
    powers.map(() => 1),
    2e-5,
  );
});

it('keeps the padding out of reductions', () => {
  const v = vectors();
  v.fill(64, Number.NaN);
  const x = of(vectors(), -3, -1, -4, -2, -5);
  expect([v.sum(x), v.dot(x, x), v.maximum(x), v.argmax(x)]).toEqual([-15, 55, -1, 1]);
});

it('cuts, mirrors, filters and interpolates', () => {
  const v = vectors();
  const x = of(v, 1, 2, 3, 4, 5, 6);
  expect(read(v, v.slice(x, -1, 8))).toEqual([0, 1, 2, 3, 4, 5, 6, 0]);
  expect(read(v, v.extend(x, 2))).toEqual([3, 2, 1, 2, 3, 4, 5, 6, 5, 4]);
  expect(read(v, v.columns(x, 3, 1, 2))).toEqual([2, 3, 5, 6]);
  expect(read(v, v.convolve(x, of(v, 1, 10)))).toEqual([21, 32, 43, 54, 65]);
  expect(read(v, v.interpolate(x, of(v, -1, 0.5, 4.25, 5, 9)))).toEqual([1, 1.5, 5.25, 6, 6]);
  expect(read(v, v.matrixProduct(of(v, 1, 0, 1, 1), x, 2))).toEqual([1, 2, 3, 5, 7, 9]);
});

it.each([1, 2, 5, 8])('solves a Hermitian system of size %i in every bin', (size) => {
  const width = 8;
  const v = vectors();
  const matrix = v.outerProducts(v.load(random.noise(2 * width * size * 30)), size, width);
  const wanted = random.noise(2 * width * size * 3);
  const right = v.adjointProduct(matrix, v.load(wanted), size, width);
  const factor = v.cholesky(matrix, size, width, 0, v.fill(width, 1e-20));
  expectClose(read(v, v.choleskySolve(factor, right, size, width)), wanted, 1e-4);
});

it('saturates rather than wraps 16-bit samples', () => {
  const v = vectors();
  const bytes = new Uint8Array(10);
  v.storeBytes(bytes, v.toInt16(of(v, -2, -0.5, 0, 0.25, 2), 2 ** 15));
  expect(read(v, v.fromInt16(v.loadBytes(bytes), 0, 1, 5))).toEqual([-1, -0.5, 0, 0.25, 32767 / 32768]);
});

const risingWholeNumbers = fc.uniqueArray(fc.nat(60), { minLength: 2 }).map((values) => values.sort((a, b) => a - b));

it('sums between any edges, and a huge neighbour does not leak in', () => {
  const check = (edges) => {
    const x = random.noise(60).fill(1e30, edges.at(-1));
    const wanted = edges.slice(1).map((end, span) => x.subarray(edges[span], end).reduce((a, b) => a + b));
    const v = vectors();
    expectClose(read(v, v.sumsBetween(v.load(x), of(v, ...edges))), wanted, 1e-4);
  };
  return fc.assert(fc.property(risingWholeNumbers, check), { seed: 1 });
});

it('draws straight lines through any knots, and goes on past the outer ones', () => {
  const check = (doubled, count) => {
    const knots = doubled.map((knot) => knot / 2);
    const values = random.noise(knots.length);
    const wanted = Array.from({ length: count }, (_, index) => {
      const line = Math.max(
        0,
        knots.slice(0, -1).findLastIndex((knot) => knot <= index),
      );
      return (
        values[line] + ((values[line + 1] - values[line]) * (index - knots[line])) / (knots[line + 1] - knots[line])
      );
    });
    const v = vectors();
    expectClose(read(v, v.polyline(of(v, ...knots), of(v, 7, 7, ...values), 2, count)), wanted, 1e-3);
  };
  return fc.assert(fc.property(risingWholeNumbers, fc.integer({ min: 1, max: 40 }), check), { seed: 1 });
});

it('multiplies and adds, and takes exponentials within limits', () => {
  const v = vectors();
  expect(read(v, v.multiplyAdd(of(v, 1, 2, 3, 4, 5), v.fill(9, 2), v.fill(9, 1)))).toEqual([3, 5, 7, 9, 11]);
  expectClose(read(v, v.expWithin(of(v, -9, 0, 9), -1, 2)), [-1, 0, 2].map(Math.exp), 1e-4);
});

it('has a logistic function that stops at its limit, and the logarithm of a line', () => {
  const v = vectors();
  const wanted = [-5, -1, 0, 2, 5].map((x) => 1 / (1 + Math.exp(-x)));
  expectClose(read(v, v.logistic(of(v, -100, -1, 0, 2, 100), 5)), wanted, 1e-5);
  expectClose(read(v, v.logAffine(of(v, 0, 1, 10), 2, 1)), [1, 3, 21].map(Math.log), 1e-5);
});

it('smooths with mirrored ends, and sums a range that juts out', () => {
  const v = vectors();
  expect(read(v, v.smooth(of(v, 4, 0, 0, 8), of(v, 0.25, 0.5, 0.25)))).toEqual([2, 1, 2, 4]);
  expect(v.sumRange(of(v, 1, 2, 4, 8), -2, 5)).toBe(7);
});

it('convolves to every length', () => {
  for (let count = 1; count <= 40; count++) {
    const x = random.noise(count + 2);
    const v = vectors();
    const wanted = Array.from({ length: count }, (_, index) => x[index] - 2 * x[index + 1] + 3 * x[index + 2]);
    expectClose(read(v, v.convolve(v.load(x), of(v, 1, -2, 3))), wanted, 1e-5);
  }
});

it('transposes', () => {
  const v = vectors();
  const transposed = v.transpose(v.load(new Float32Array(8 * 12).map((_, at) => at)), 12);
  expect(read(v, transposed)).toEqual(Array.from({ length: 8 * 12 }, (_, at) => 12 * (at % 8) + (at >> 3)));
});
