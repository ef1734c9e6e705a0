import { TINY, type Vector, type Vectors } from '../../kernels/vectors.js';
import { magnitudes } from '../phase-transform.js';
import type { Aperture } from './aperture.js';

/**
 * A way to weigh the evidence of direction. Each gives one Hermitian matrix Q a bin, and the direction sought is the one
 * whose steering vectors a make the sum of aᴴQa over the bins largest.
 */
export interface DirectionMethod {
  /**
   * What a batch of frames (a matrix with a column for each) adds to a running sum: a matrix, which may be followed by
   * one more row of bins.
   */
  statistics(v: Vectors, frames: Vector): Vector;
  /** Q from such a sum over `frameCount` frames. No entry is larger than 1. */
  crossSpectra(v: Vectors, statistics: Vector, frameCount: number): Vector;
  /** Forgets a microphone's past. */
  erase?(microphone: number): void;
  reset?(): void;
}

const MUSIC_ITERATIONS = 10;

/** The steered response power with the phase transform (DiBiase 2000). It points at the source that fills most bins. */
export function srpPhat({ microphones: { length: size }, width }: Aperture): DirectionMethod {
  return {
    statistics: (v, frames) => v.outerProducts(phasesOf(v, frames, width, TINY), size, width),
    crossSpectra: (v, sum, frameCount) => v.affine(sum, 1 / frameCount, 0),
  };
}

/**
 * MUSIC for one source (Schmidt 1986), with the bins' distances from the signal subspace added up (Wax, Shan and
 * Kailath 1984). It points at the loudest source.
 */
export function music({ microphones: { length: size }, width }: Aperture): DirectionMethod {
  return {
    statistics: (v, frames) => v.outerProducts(frames, size, width),
    crossSpectra: (v, covariance) =>
      v.outerProducts(principalVector(v, covariance, size, width, MUSIC_ITERATIONS), size, width),
  };
}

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
