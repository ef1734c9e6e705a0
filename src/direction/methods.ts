import type { Vector } from '../kernels/vectors.ts';
import { principalEigenvector } from '../linalg/eigenvector.ts';
import type { Matrix } from '../linalg/matrix.ts';

/** Σ weight × x xᴴ over frames, and in each bin the sum of the weights. */
export interface Statistics {
  products: Matrix;
  weight: Vector;
}

/**
 * A way to weigh the evidence of direction. Each gives one Hermitian matrix Q a bin, and the direction sought is the one
 * whose steering vectors a make the sum of aᴴQa over the bins largest.
 */
export interface DirectionMethod {
  /** What a batch, with a column for each frame, adds to a running sum. */
  statistics(frames: Matrix): Statistics;
  /** Q from such a sum over `frameCount` frames. No entry is larger than 1. */
  crossSpectra(statistics: Statistics, frameCount: number): Matrix;
  /** Forgets these microphones' past. */
  forget?(microphones: readonly number[]): void;
  reset?(): void;
}

const MUSIC_ITERATIONS = 10;

/** The steered response power with the phase transform (DiBiase 2000). It points at the source that fills most bins. */
export const SRP_PHAT: DirectionMethod = {
  statistics: (frames) => unweighted(frames.phases()),
  crossSpectra: ({ products, weight }) => products.over(weight),
};

/**
 * MUSIC for one source (Schmidt 1986), with the bins' distances from the signal subspace added up (Wax, Shan and
 * Kailath 1984). It points at the loudest source.
 */
export const MUSIC: DirectionMethod = {
  statistics: unweighted,
  crossSpectra: ({ products }) => principalEigenvector(products, MUSIC_ITERATIONS).outerProducts(),
};

function unweighted(frames: Matrix): Statistics {
  return { products: frames.outerProducts(), weight: frames.v.fill(frames.width, frames.columns) };
}
