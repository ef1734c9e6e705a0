import { scale } from '../dsp/audio.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { BeamGrid } from './grid.ts';
import { HeldSound } from './held-sound.ts';

const NOISE_MEMORY_SECONDS = 10;
/** Added to the diagonal as a share of it, which bounds what the beam can do to uncorrelated noise. */
const LOADING = 3e-4;
/** More loading while there are few frames: this share after one second, falling with the square of the time. */
const EARLY_LOADING = 0.005;
/** Noise this far below the whole sound is not worth steering against, and would let the beam eat into the talker. */
const DEPTH = 3e-5;

/**
 * The noise covariance. Each frame counts inversely to the beam's power in it, which is the maximum-likelihood weighting
 * for a talker of changing power (Cho, Lee and Park 2019). It needs no voice detector.
 */
export class NoiseField {
  private readonly grid: BeamGrid;
  private readonly blockSeconds: number;
  private readonly extraLoading: number;
  /** The Cholesky factor of the loaded covariance. */
  readonly factor: Float32Array;
  private readonly covariance: Float32Array;
  private readonly sum: Float32Array;
  private readonly weight: Float32Array;
  /** The mean power of the whole sound, times `seconds`. */
  private readonly energy: Float32Array;
  private readonly held: HeldSound;
  private readonly kept: number;
  private seconds = 0;

  constructor(grid: BeamGrid, blockSeconds: number, extraLoading: number) {
    this.grid = grid;
    this.blockSeconds = blockSeconds;
    this.extraLoading = extraLoading;
    this.kept = smoothingFactor(NOISE_MEMORY_SECONDS, blockSeconds);
    this.held = new HeldSound(grid);
    this.factor = grid.allocateMatrix();
    this.covariance = grid.allocateMatrix();
    this.sum = grid.allocateMatrix();
    this.weight = new Float32Array(grid.width);
    this.energy = new Float32Array(grid.width);
  }

  get isEmpty(): boolean {
    return this.seconds === 0;
  }

  /** Notes a block's level and steadiness, from rows of the channels' mean power and of one microphone's. */
  hear(v: Vectors, meanPower: Vector, microphonePower: Vector): void {
    const { grid, kept } = this;
    const share = (this.blockSeconds * grid.width) / v.length(meanPower);
    v.store(this.energy, v.mix(v.load(this.energy), kept, grid.sumRows(v, meanPower), share));
    this.held.learn(v, microphonePower, kept);
  }

  /** Adds a block's frames, with a row of weights for each. */
  add(v: Vectors, frames: Vector, weights: Vector): void {
    const { grid, kept } = this;
    v.store(this.sum, v.mix(v.load(this.sum), kept, grid.covariance(v, frames, weights), 1));
    v.store(this.weight, v.mix(v.load(this.weight), kept, grid.sumRows(v, weights), 1));
    this.seconds = kept * this.seconds + this.blockSeconds;
  }

  average(v: Vectors): void {
    const { grid } = this;
    const weight = grid.smoothBins(v, v.load(this.weight));
    v.store(this.covariance, grid.divideBins(v, grid.smoothBins(v, v.load(this.sum)), weight));
  }

  /** Factorises the last average. */
  factorise(v: Vectors): void {
    const { grid, seconds } = this;
    const covariance = v.load(this.covariance);
    const shallow = v.affine(grid.smoothBins(v, v.load(this.energy)), (DEPTH * grid.channelCount) / seconds, TINY);
    // As much white noise again as there is held sound keeps the beam from nulling it.
    const held = v.mul(grid.meanDiagonal(v, covariance), this.held.presence(v));
    const loading = LOADING + this.extraLoading + EARLY_LOADING / seconds ** 2;
    v.store(this.factor, v.cholesky(covariance, grid.channelCount, grid.width, loading, v.max(shallow, held)));
  }

  /** Keeps only a share of what has been learnt, which leaves the covariance as it is but easier to change. */
  fade(share: number): void {
    scale([this.sum, this.weight], share);
  }

  forget(channel: number): void {
    this.grid.forget(this.sum, channel);
  }
}
