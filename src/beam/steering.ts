import type { Bearings } from '../direction/bearings.ts';
import { writeDelay } from '../dsp/delay.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Cholesky } from '../linalg/cholesky.ts';
import { generalisedPowerStep } from '../linalg/eigenvector.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { DirectPath } from './direct-path.ts';

export const STEERING_SETTINGS = {
  /** The SNR, summed over frames, at which a bin is half trusted. */
  halfTrustStrength: 100,
  /** Until this share of the band is trusted, the talker is taken to be equally loud in all channels. */
  leastTrust: 0.002,
  /** The reference is the first channel with this share of the loudest one's power. It stays while it has half of that. */
  referenceShare: 0.3,
  /** A narrow band has few weak bins for a direct path to help, and too few strong ones to tell it from a noise's. */
  narrowbandRate: 8000,
};

/** A talker's steering vector: the transfer function to each channel, at length 1 in each bin. */
export class Steering {
  private readonly bins: Bins;
  readonly vector: StoredMatrix;
  /** The talker's power in each channel, as shares of 1. */
  readonly levels: Float32Array;
  /** The speech's SNR in each bin, summed over frames: the vector's eigenvalue. */
  private readonly strength: Float32Array;
  private readonly path: DirectPath;
  private lastReference = 0;

  /** With `delays` in seconds it starts as that plane wave, and else as the first channel alone. */
  constructor(
    bins: Bins,
    channelCount: number,
    { delays, isMoving = false }: { delays?: ArrayLike<number>; isMoving?: boolean },
  ) {
    const { layout } = bins;
    this.bins = bins;
    this.vector = new StoredMatrix(channelCount, 1, layout.width);
    this.levels = new Float32Array(channelCount);
    this.strength = new Float32Array(layout.width);
    this.path = new DirectPath(layout, channelCount, isMoving);
    for (let channel = 0; channel < channelCount; channel++) {
      // A trace of each channel is enough for it to serve when those before it are silent.
      const gain = Math.max(1e-6, 1e-2 ** channel);
      this.levels[channel] = gain ** 2;
      writeDelay(this.vector.values, layout, channel, 0, gain, 0, layout.binCount);
    }
    if (delays) this.point(delays);
  }

  /** Becomes a plane wave, with its delays in seconds. */
  point(delays: ArrayLike<number>): void {
    const { layout } = this.bins;
    this.levels.fill(1 / delays.length);
    for (let channel = 0; channel < delays.length; channel++) {
      writeDelay(this.vector.values, layout, channel, delays[channel], delays.length ** -0.5, 0, layout.binCount);
    }
  }

  copyFrom(other: Steering): void {
    this.vector.values.set(other.vector.values);
    this.levels.set(other.levels);
  }

  /** Drops what it has learnt of channels that have failed. */
  forget(v: Vectors, channels: readonly number[]): void {
    this.vector.store(this.vector.load(v).without(channels));
    this.path.forget(v, channels);
  }

  /** The channel that a beam towards this talker keeps time with. */
  reference(absent: readonly number[]): number {
    const levels = this.levels.map((level, channel) => (absent.includes(channel) ? -1 : level));
    const least = STEERING_SETTINGS.referenceShare * Math.max(...levels);
    const first = levels.findIndex((level, channel) => level >= (channel === this.lastReference ? least / 2 : least));
    this.lastReference = Math.max(0, first);
    return this.lastReference;
  }

  /** Moves towards the principal generalised eigenvector, the max-SNR beam (Warsitz and Haeb-Umbach 2007). */
  refine(speech: Matrix, noise: Cholesky, iterations: number): void {
    const { v } = speech;
    // It revives a bin or a channel that has been empty.
    const seed = this.vector.load(v).with(v.fill(this.vector.values.length, 1e-9)).scaled(v.load(this.bins.used));
    let steering = this.vector.load(v);
    for (let iteration = 0; iteration < iterations; iteration++) {
      const mapped = generalisedPowerStep(speech, noise, steering).plus(seed);
      v.store(this.strength, v.sqrt(mapped.powers()));
      steering = (this.path.strength > 0 ? mapped.plus(this.path.pull(noise, steering)) : mapped).normalised();
    }
    this.vector.store(steering);
    const weights = v.mul(v.load(this.bins.speechBand), this.trust(v));
    const { leastTrust } = STEERING_SETTINGS;
    const levels = v.affine(
      v.matrixProduct(steering.entryPowers(), weights, steering.width),
      1,
      leastTrust / steering.rows,
    );
    v.store(this.levels, v.affine(levels, 1 / (v.sum(levels) + TINY), 0));
  }

  /** Lets the speech alone steer until the next fit, so that a wrong path cannot confirm itself. */
  dropDirectPath(): void {
    this.path.strength = 0;
  }

  fitDirectPath(v: Vectors): void {
    if (this.bins.layout.sampleRate <= STEERING_SETTINGS.narrowbandRate) return;
    this.path.fit(this.vector.load(v), this.trust(v), this.reference([]), this.levels);
  }

  /**
   * Becomes the plane wave from where a `learnt` steering vector points, and gives the share of that which it explains. It is all that
   * can be known of a talker who leaves each place before its reflections are learnt.
   */
  pointLike(learnt: Matrix, bearings: Bearings): number {
    const { v } = learnt;
    const direction = bearings.of(learnt);
    if (!direction) return 0;
    this.point(bearings.delaysTo(direction));
    const band = v.load(this.bins.speechBand);
    return v.dot(this.vector.load(v).adjointTimes(learnt).powers(), band) / (v.dot(learnt.powers(), band) + TINY);
  }

  /** The vector, with each bin's length saying how far it can be trusted. */
  trusted(v: Vectors): Matrix {
    return this.vector.load(v).scaled(this.trust(v));
  }

  private trust(v: Vectors): Vector {
    const strength = v.load(this.strength);
    return v.div(strength, v.affine(strength, 1, STEERING_SETTINGS.halfTrustStrength));
  }
}
