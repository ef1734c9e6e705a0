import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { type Cholesky, cholesky, StoredCholesky } from '../linalg/cholesky.ts';
import { generalisedPowerStep, principalEigenvector } from '../linalg/eigenvector.ts';
import { type Matrix, StoredMatrix, sumRows } from '../linalg/matrix.ts';
import type { Aperture } from './aperture.ts';
import type { DirectionMethod, Statistics } from './methods.ts';

export const TALKER_METHOD_SETTINGS = {
  backgroundSeconds: 8,
  /** Raises the background's diagonal, so that the microphones' own faint noise is not whitened into evidence. */
  loading: 0.01,
  /** The background changes slowly, so its dimensions are counted only this often once it has settled. */
  dimensionsSeconds: 1,
  noveltySeconds: 0.023,
  /** Only what rises above the reverberation of the last peak counts, for that is the direct sound. This is how it fades. */
  decaySeconds: 0.1,
  /** A bin starts to count where its whitened power is above 1 by this much over the root of its dimensions. */
  noveltyMargin: 1.4,
  /** The weight of the other bins. It lets a steady source be found if it is alone. */
  leastWeight: 0.02,
  /** A frequency counts half when this share of its frames was novel. */
  halfShare: 0.1,
  /** A frequency counts by how far its eigenvalue exceeds 1: fully at `full`, and never with less than the weight `least`. */
  excess: { full: 20, least: 0.005 },
  /** Where a room leaves the eigenvalues close together, starting from C's own principal vector favours the direct sound. */
  iterations: { start: 3, whitened: 6 },
  /** Microphones this far under the others' power count less. */
  faint: 1e-5,
};

const NEIGHBOUR_TAPS = Float32Array.of(1 / 3, 1 / 3, 1 / 3);

/**
 * Points at a talker, even beside a louder machine. Each bin is whitened by its long-term covariance R, which gives every
 * steady source the same weight whatever its level and coherence. The bins that still stand out make a covariance C, and the
 * principal eigenvector of CR⁻¹ is the transfer function of what comes and goes, free of the noise's pull.
 */
export class TalkerMethod implements DirectionMethod {
  private readonly hopSeconds: number;
  private readonly background: StoredMatrix;
  private readonly factor: StoredCholesky;
  private readonly novelty: Float32Array;
  private readonly reverberation: Float32Array;
  /** Speech has more of its power at low frequencies than clatter has. */
  private readonly speechWeights: Float32Array;
  /** The mean whitened power of each bin: the microphones, less the dimensions that the loading covers. */
  private readonly dimensions: Float32Array;
  private dimensionsDue = 0;
  private frameCount = 0;

  constructor({ microphones: { length: size }, width, firstBin }: Aperture, hopSeconds: number) {
    this.hopSeconds = hopSeconds;
    this.background = new StoredMatrix(size, size, width);
    this.factor = new StoredCholesky(size, width);
    this.speechWeights = Float32Array.from({ length: width }, (_, bin) => Math.sqrt(firstBin / (firstBin + bin)));
    this.dimensions = new Float32Array(width);
    this.reverberation = new Float32Array(width);
    this.novelty = new Float32Array(width).fill(1);
  }

  statistics(frames: Matrix): Statistics {
    const { v, width } = frames;
    const powers = this.learnBackground(frames).whiten(frames).powers();
    const weights = v.allocate(v.length(powers));
    for (let start = 0; start < v.length(powers); start += width)
      v.place(weights, start, this.weigh(v, v.slice(powers, start, width)));
    return { products: frames.outerProducts(weights), weight: sumRows(v, weights, width) };
  }

  crossSpectra({ products, weight }: Statistics, frameCount: number): Matrix {
    const { v } = products;
    const { iterations, excess, halfShare, faint } = TALKER_METHOD_SETTINGS;
    const novel = products.over(weight);
    const background = this.factor.load(v);
    let mapped = principalEigenvector(novel, iterations.start);
    for (let turn = 0; turn < iterations.whitened; turn++)
      mapped = generalisedPowerStep(novel, background, mapped.normalised());
    const prominence = v.clamp(v.affine(v.sqrt(mapped.powers()), 1 / excess.full, -1 / excess.full), excess.least, 1);
    const activity = v.div(weight, v.affine(weight, 1, halfShare * frameCount));
    return mapped
      .normalised()
      .phases(faint)
      .outerProducts(v.mul(v.mul(activity, prominence), v.load(this.speechWeights)));
  }

  forget(microphones: readonly number[]): void {
    this.background.store(this.background.load(vectors()).without(microphones));
    this.dimensionsDue = 0;
  }

  reset(): void {
    this.background.values.fill(0);
    this.novelty.fill(1);
    this.reverberation.fill(0);
    this.dimensionsDue = 0;
    this.frameCount = 0;
  }

  /** How much each bin of a frame counts, given its whitened power. */
  private weigh(v: Vectors, whitened: Vector): Vector {
    const { noveltySeconds, noveltyMargin, decaySeconds, leastWeight } = TALKER_METHOD_SETTINGS;
    const dimensions = v.load(this.dimensions);
    const power = v.smooth(v.div(whitened, dimensions), v.load(NEIGHBOUR_TAPS));
    const forgetting = smoothingFactor(noveltySeconds, this.hopSeconds);
    const novelty = v.mix(v.load(this.novelty), forgetting, power, 1 - forgetting);
    const margin = v.div(v.fill(v.length(power), noveltyMargin), v.sqrt(dimensions));
    const prominence = v.clamp(v.affine(v.sub(novelty, margin), 1, -1), 0, 1);
    const reverberation = v.affine(v.load(this.reverberation), 1, TINY);
    const rise = v.clamp(v.affine(v.div(power, reverberation), 1, -1), 0, 1);
    v.store(this.novelty, novelty);
    v.store(
      this.reverberation,
      v.max(v.affine(reverberation, smoothingFactor(decaySeconds, this.hopSeconds), 0), power),
    );
    return v.clamp(v.mul(prominence, rise), leastWeight, 1);
  }

  private learnBackground(frames: Matrix): Cholesky {
    const { v, rows, columns } = frames;
    const { backgroundSeconds, dimensionsSeconds, loading, faint } = TALKER_METHOD_SETTINGS;
    this.frameCount += columns;
    const rate = columns / Math.min(this.frameCount, backgroundSeconds / this.hopSeconds);
    const background = this.background.load(v).mix(1 - rate, frames.outerProducts(), rate / columns);
    // A silent microphone gets a diagonal in proportion to the others', so that its inverse stays in range.
    const factor = cholesky(background, loading, v.affine(background.trace(), faint / rows, TINY));
    this.background.store(background);
    this.factor.store(factor);
    if (this.frameCount >= this.dimensionsDue) {
      v.store(this.dimensions, v.clamp(factor.solve(background).trace(), 0.5, rows));
      this.dimensionsDue = this.frameCount + Math.min(this.frameCount / 2, dimensionsSeconds / this.hopSeconds);
    }
    return factor;
  }
}
