import { TINY } from '../kernels/vectors.ts';
import type { Cholesky } from './cholesky.ts';
import type { Matrix } from './matrix.ts';

/** A Hermitian matrix's principal eigenvector at length 1, by power iteration. */
export function principalEigenvector(matrix: Matrix, iterations: number): Matrix {
  const { v, rows, width } = matrix;
  // A covariance is a square already, so its own square could leave single precision.
  const scaled = matrix.times(1 / (v.maximum(matrix.data) + TINY));
  let vector = matrix.with(v.fill(2 * width * rows, 1));
  for (let turn = 0; turn < iterations; turn++) vector = scaled.adjointTimes(vector).normalised();
  return vector;
}

/** A step of the power iteration towards the principal eigenvector of AB⁻¹. At its end, the length is the eigenvalue. */
export function generalisedPowerStep(a: Matrix, b: Cholesky, unitVector: Matrix): Matrix {
  return a.adjointTimes(b.solve(unitVector));
}
