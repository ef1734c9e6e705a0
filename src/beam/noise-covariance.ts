import { scale } from '../dsp/audio.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { type Cholesky, cholesky } from '../linalg/cholesky.ts';
import { type Matrix, StoredMatrix, sumRows } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { HeldSound } from './held-sound.ts';

export const NOISE_SETTINGS = {
  memorySeconds: 10,
  /** Added to the diagonal as a share of it, which bounds what a beam can do to uncorrelated noise. */
  loading: 1e-4,
  /** More loading while there are few frames: this share after one second, falling with the square of the time. */
  earlyLoading: 0.005,
  /** A given direction is never exact, and the beam must not take the difference for noise. */
  fixedSteeringLoading: 0.01,
  /** Noise this far below the whole sound is not worth steering against, and would let the beam eat into the talker. */
  depth: 1e-5,
};

/** The covariance of the frames under a noise mask, and the loading that makes it safe to design a beam with. */
export class NoiseCovariance {
  private readonly bins: Bins;
  /** Whether the beam is given its direction, and does not learn it. */
  isSteeringFixed: boolean;
  readonly sum: StoredMatrix;
  private readonly weight: Float32Array;
  /** The whole sound's power in all channels, times `seconds`. */
  private readonly energy: Float32Array;
  private readonly held: HeldSound;
  seconds = 0;

  constructor(bins: Bins, channelCount: number, isSteeringFixed: boolean) {
    this.bins = bins;
    this.isSteeringFixed = isSteeringFixed;
    this.sum = new StoredMatrix(channelCount, channelCount, bins.width);
    this.weight = new Float32Array(bins.width);
    this.energy = new Float32Array(bins.width);
    this.held = new HeldSound(bins.layout);
  }

  /** Notes the level and the steadiness of frames that span `seconds`, given also as rows of their power. */
  measure(frames: Matrix, power: Vector, reference: number, seconds: number, forgetting = 1): void {
    const { v, width } = frames;
    const share = seconds / frames.columns;
    v.store(this.energy, v.mix(v.load(this.energy), forgetting, sumRows(v, power, width), share));
    this.held.learn(v, frames.row(reference).powers(), share, forgetting);
    this.seconds = forgetting * this.seconds + seconds;
  }

  add(frames: Matrix, mask: Vector, forgetting = 1): void {
    const { v, width } = frames;
    this.sum.accumulate(frames.outerProducts(mask), forgetting);
    v.store(this.weight, v.mix(v.load(this.weight), forgetting, sumRows(v, mask, width), 1));
  }

  forget(forgetting: number): void {
    scale([this.sum.values, this.weight, this.energy], forgetting);
    this.held.forget(forgetting);
    this.seconds *= forgetting;
  }

  mean(v: Vectors): Matrix {
    const weight = v.affine(this.bins.smooth(v, v.load(this.weight)), 1, TINY);
    return this.bins.smoothMatrix(this.sum.load(v), v.div(v.fill(this.bins.width, 1), weight));
  }

  /** The reciprocal of the channels' mean noise power. */
  inputPrecision(v: Vectors): Float32Array {
    const { rows, width } = this.sum;
    return v.view(v.div(v.fill(width, rows), v.affine(this.mean(v).trace(), 1, TINY)), width).slice();
  }

  /** Factorises the `mean`, to which other talkers may have been added. */
  factorise(covariance: Matrix): Cholesky {
    const { v, rows } = covariance;
    const { loading, earlyLoading, fixedSteeringLoading, depth } = NOISE_SETTINGS;
    const seconds = Math.max(this.seconds, this.bins.layout.hopSeconds);
    const shallow = v.affine(this.bins.smooth(v, v.load(this.energy)), depth / seconds, TINY);
    // As much white noise again as there is held sound keeps the beam from nulling it.
    const held = v.mul(v.affine(covariance.trace(), 1 / rows, 0), this.held.presence(v));
    // Before any sound the noise is taken as white, and too loud for anything to count as speech.
    const absolute = v.affine(v.max(shallow, held), 1, this.seconds > 0 ? 0 : 1e15);
    const forSteering = this.isSteeringFixed ? fixedSteeringLoading : 0;
    return cholesky(covariance, loading + forSteering + earlyLoading / seconds ** 2, absolute);
  }
}
