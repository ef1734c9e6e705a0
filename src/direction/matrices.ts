// What the direction methods do to their complex vectors and matrices, of which there is one for each bin.

import { magnitudes } from '../dsp/phase-transform.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Aperture } from './aperture.ts';

/** In each bin, a Hermitian matrix's principal eigenvector, by power iteration. */
export function principalVector(v: Vectors, matrix: Vector, size: number, width: number, iterations: number): Vector {
  // A covariance is a square already, so its own square could leave single precision.
  const scaled = v.affine(matrix, 1 / (v.maximum(matrix) + TINY), 0);
  let vector = v.fill(2 * width * size, 1);
  for (let turn = 0; turn < iterations; turn++) {
    vector = normalised(v, v.adjointProduct(scaled, vector, size, width), width);
  }
  return vector;
}

/** Brings a vector to length 1 in each bin. */
export function normalised(v: Vectors, vector: Vector, width: number): Vector {
  return v.scaleBins(vector, v.div(v.fill(width, 1), magnitudes(v, vector, width)), width);
}

/** Brings each entry to magnitude 1, except those whose power is below `floor`. */
export function phasesOf(v: Vectors, entries: Vector, width: number, floor: number): Vector {
  const squares = v.mul(entries, entries);
  const power = v.add(v.columns(squares, 2 * width, 0, width), v.columns(squares, 2 * width, width, width));
  return v.scaleBins(entries, v.div(v.fill(v.length(power), 1), v.sqrt(v.affine(power, 1, floor))), width);
}

/** Zeroes a microphone's row and column in the matrix with which `sums` begins. */
export function eraseMicrophone(sums: Float32Array, microphone: number, { microphones, width }: Aperture): void {
  const entry = 2 * width;
  const column = entry * microphones.length;
  sums.fill(0, microphone * column, (microphone + 1) * column);
  for (let start = microphone * entry; start < column * microphones.length; start += column) {
    sums.fill(0, start, start + entry);
  }
}
