import { sumOf } from '../dsp/sums.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Cholesky } from '../linalg/cholesky.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import type { Steering } from './steering.ts';

/** An SNR below this is little evidence for a talker, and one above it counts by its logarithm. */
const EVIDENCE_KNEE = 3;

/** A minimum-variance distortionless beam towards one talker (Capon 1969). */
export class Mvdr {
  private readonly bins: Bins;
  readonly weights: StoredMatrix;
  /** The reciprocal of the noise power in the beam. */
  readonly precision: Float32Array;
  /** The channel that the beam keeps time with. */
  reference = 0;

  constructor(bins: Bins, channelCount: number) {
    this.bins = bins;
    this.weights = new StoredMatrix(channelCount, 1, bins.width);
    this.precision = new Float32Array(bins.width);
  }

  /**
   * w = g* Φ⁻¹h / (hᴴΦ⁻¹h). The response g has the reference channel's phase, and the mean magnitude of the channels
   * that hear the talker, which is free of the notches that a room cuts into any one of them.
   */
  design(steering: Steering, noise: Cholesky, absent: readonly number[]): this {
    const { v } = noise.factor;
    this.reference = steering.reference(absent);
    const h = steering.vector.load(v).without(absent).normalised();
    const solved = noise.solve(h);
    const gain = v.abs(h.adjointTimes(solved).real());
    const levels = steering.levels.map((level, channel) => (absent.includes(channel) ? 0 : level));
    const power = v.affine(v.matrixProduct(v.load(levels), h.entryPowers(), h.rows), 1 / (sumOf(levels) + TINY), TINY);
    const response = h.row(this.reference).phases().scaled(v.sqrt(power));
    this.weights.store(solved.over(gain).timesConjugate(response));
    v.store(this.precision, v.div(gain, power));
    return this;
  }

  copyFrom(other: Mvdr): void {
    this.weights.values.set(other.weights.values);
    this.precision.set(other.precision);
    this.reference = other.reference;
  }

  /** wᴴx for each frame x. */
  apply(frames: Matrix): Matrix {
    return this.weights.load(frames.v).adjointTimes(frames);
  }

  /** Rows of the beam's power, over its noise. */
  snr(v: Vectors, power: Vector): Vector {
    return v.scaleBins(power, v.load(this.precision), this.bins.width);
  }

  /** How strongly rows of the beam's power speak for its talker, on average. */
  evidence(v: Vectors, power: Vector): number {
    return this.bins.speechMean(v, v.logAffine(this.snr(v, power), 1 / EVIDENCE_KNEE, 1));
  }
}
