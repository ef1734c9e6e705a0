import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { cholesky } from '../../src/linalg/cholesky.ts';
import { principalEigenvector } from '../../src/linalg/eigenvector.ts';
import { Matrix, StoredMatrix } from '../../src/linalg/matrix.ts';

const WIDTH = 8;
const random = (v, rows, columns, seed) =>
  new Matrix(v, v.load(new Random(seed).noise(2 * WIDTH * rows * columns, 1)), rows, WIDTH);
const factorised = (matrix) => cholesky(matrix, 0, matrix.v.fill(WIDTH, 0));
const distance = (v, a, b) => v.maximum(v.abs(v.sub(a, b))) / v.maximum(v.abs(b));
const forAll = (holds) =>
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.nat(1000), (size, seed) => holds(vectors(), size, seed)),
    { seed: 1, numRuns: 20 },
  );

describe('matrices over bins', () => {
  it('solve AX = B', () =>
    forAll((v, size, seed) => {
      const [a, b] = [random(v, size, 4 * size, seed).outerProducts(), random(v, size, 3, seed + 1)];
      expect(distance(v, a.adjointTimes(factorised(a).solve(b)).data, b.data)).toBeLessThan(1e-4);
    }));

  it('whiten the frames that a covariance was made of', () =>
    forAll((v, size, seed) => {
      const frames = random(v, size, 4 * size, seed);
      const white = factorised(frames.outerProducts()).whiten(frames).outerProducts();
      // Only the identity has both this trace and this sum of squares.
      expect(distance(v, white.trace(), v.fill(WIDTH, size))).toBeLessThan(1e-4);
      expect(distance(v, white.adjointTimes(white).trace(), v.fill(WIDTH, size))).toBeLessThan(1e-4);
    }));

  it('give det(I + xxᴴ) = 1 + xᴴx, and x as the principal eigenvector of xxᴴ', () =>
    forAll((v, size, seed) => {
      const x = random(v, size, 1, seed);
      const logDeterminant = cholesky(x.outerProducts(), 0, v.fill(WIDTH, 1)).logDeterminant();
      expect(distance(v, logDeterminant, v.logAffine(x.powers(), 1, 1))).toBeLessThan(1e-3);
      expect(distance(v, principalEigenvector(x.outerProducts(), 2).adjointTimes(x).powers(), x.powers())).toBeLessThan(
        1e-4,
      );
    }));

  it('refuse a wrong shape, and name both', () => {
    const v = vectors();
    const [a, b] = [random(v, 3, 2, 1), random(v, 4, 2, 2)];
    expect(() => a.plus(b)).toThrow('Expected a matrix of 3 × 2 over 8 bins, but got 4 × 2 over 8 bins.');
    for (const misuse of [
      () => a.adjointTimes(b),
      () => a.trace(),
      () => factorised(a),
      () => new StoredMatrix(3, 3, WIDTH).store(a),
    ]) {
      expect(misuse).toThrow(/Expected a matrix of/);
    }
    expect(() => a.with(b.data)).toThrow(/whole columns of 3 rows/);
  });
});
