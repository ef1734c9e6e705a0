import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Aperture } from './aperture.ts';
import { phasesOf, principalVector } from './matrices.ts';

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
