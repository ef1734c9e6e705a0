import { allocateChannels } from '../dsp/audio.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { SlidingMinimum, SUB_WINDOW_COUNT } from './sliding-minimum.ts';
import { LearningNoiseTracker, MAX_RATIO } from './tracker.ts';

/** Settings of `MinimumStatistics`. */
export interface MinimumStatisticsSettings {
  /** Seconds searched for a minimum. A sound that lasts longer is taken for noise. Default 1.536. */
  windowSeconds?: number;
}

/** Martin's factors and frame counts hold for this hop. */
const PAPER_HOP_SECONDS = 0.016;
/** After speech, the smoothed power is allowed to fall back to the noise in this time. */
const DECAY_SECONDS = 0.064;
const MIN_SUB_WINDOW_FRAMES = 3;
const MIN_INVERSE_DEGREES = 1e-6;

/** M(d), which describes the minimum of d frames. */
const M_FRAMES = [1, 2, 5, 8, 10, 15, 20, 30, 40, 60, 80, 120, 140, 160, 220, 300];
const M_VALUES = [0, 0.26, 0.48, 0.58, 0.61, 0.668, 0.705, 0.762, 0.8, 0.841, 0.865, 0.89, 0.9, 0.91, 0.93, 0.94];

/**
 * The noise as the minimum of the optimally smoothed periodogram, corrected for the bias of a minimum (Martin 2001).
 * It hardly distorts speech, and follows a rise in the noise after about a window's length.
 */
export class MinimumStatistics extends LearningNoiseTracker {
  /** The shape of the smoothed periodogram, μ_MS: half its equivalent degrees of freedom, over all bins. */
  shape = 1;
  private readonly smoothed: Float32Array;
  /** The mean and deviation of `smoothed`. A variance, being a power squared, would leave single precision. */
  private readonly mean: Float32Array;
  private readonly deviation: Float32Array;
  private readonly search: SlidingMinimum;
  private readonly windowBias: MinimumBias;
  private readonly subWindowBias: MinimumBias;
  private readonly limits: { correction: number; highest: number; lowest: number; moments: number; decay: number };
  private correction = 1;

  constructor(layout: StftLayout, { windowSeconds = 1.536 }: MinimumStatisticsSettings = {}) {
    super(layout);
    const { binCount, hopSeconds } = layout;
    const hops = hopSeconds / PAPER_HOP_SECONDS;
    const subWindowFrames = Math.max(MIN_SUB_WINDOW_FRAMES, Math.round(windowSeconds / SUB_WINDOW_COUNT / hopSeconds));
    [this.smoothed, this.mean, this.deviation] = allocateChannels(3, binCount);
    this.search = new SlidingMinimum(binCount, subWindowFrames);
    // The smoothing is the same in seconds at every hop, so a minimum's bias depends on the time searched.
    this.subWindowBias = new MinimumBias(subWindowFrames * hops);
    this.windowBias = new MinimumBias(SUB_WINDOW_COUNT * subWindowFrames * hops);
    this.limits = {
      correction: 0.7 ** hops,
      highest: 0.96 ** hops,
      lowest: 0.3 ** hops,
      moments: 0.8 ** hops,
      decay: -hopSeconds / DECAY_SECONDS,
    };
  }

  override reset(): void {
    super.reset();
    this.shape = 1;
  }

  protected start(): void {
    this.smoothed.set(this.noise);
    this.mean.set(this.noise);
    this.deviation.fill(0);
    this.search.start(this.noise);
    this.correction = 1;
  }

  protected learn(v: Vectors, power: Vector): void {
    const noise = v.load(this.noise);
    const previous = v.load(this.smoothed);
    const factors = this.optimalFactors(v, power, previous, noise);
    const smoothed = v.add(v.mul(factors, previous), v.mul(v.affine(factors, -1, 1), power));
    v.store(this.smoothed, smoothed);

    const inverseDegrees = this.inverseDegrees(v, smoothed, factors, noise);
    const meanInverseDegrees = v.sum(inverseDegrees) / this.noise.length;
    this.shape = 0.5 / meanInverseDegrees;
    const overall = 1 + 2.12 * Math.sqrt(meanInverseDegrees);
    const forWindow = v.mul(smoothed, this.windowBias.of(v, inverseDegrees, overall));
    const forSubWindow = v.mul(smoothed, this.subWindowBias.of(v, inverseDegrees, overall));
    this.search.update(v, forWindow, forSubWindow, maxRise(meanInverseDegrees), this.noise);
  }

  /** Strong smoothing where the power is near the noise, and little where it is not or where the sum lags behind. */
  private optimalFactors(v: Vectors, power: Vector, smoothed: Vector, noise: Vector): Vector {
    const { correction, highest, lowest, decay } = this.limits;
    const total = v.sum(smoothed);
    const agreement = 1 / (1 + (total / v.sum(power) - 1) ** 2);
    this.correction = correction * this.correction + (1 - correction) * Math.max(agreement, correction);
    const excess = v.clamp(v.div(v.sub(smoothed, noise), noise), -1, MAX_RATIO);
    const optimal = v.div(v.fill(this.noise.length, highest * this.correction), v.affine(v.mul(excess, excess), 1, 1));
    return v.clamp(optimal, Math.min(lowest, (total / v.sum(noise)) ** decay), 1);
  }

  /** 1/Q: the variance of the smoothed periodogram over twice the squared noise. */
  private inverseDegrees(v: Vectors, smoothed: Vector, factors: Vector, noise: Vector): Vector {
    const memory = v.clamp(v.mul(factors, factors), 0, this.limits.moments);
    const mean = v.load(this.mean);
    const forgetting = v.affine(memory, -1, 1);
    v.store(this.mean, v.add(v.mul(memory, mean), v.mul(forgetting, smoothed)));
    const step = v.clamp(v.div(v.sub(smoothed, mean), noise), -MAX_RATIO, MAX_RATIO);
    const deviation = v.clamp(v.div(v.load(this.deviation), noise), MIN_INVERSE_DEGREES, MAX_RATIO);
    const variance = v.mul(memory, v.add(v.mul(deviation, deviation), v.mul(forgetting, v.mul(step, step))));
    v.store(this.deviation, v.mul(v.sqrt(variance), noise));
    return v.clamp(v.affine(variance, 0.5, 0), MIN_INVERSE_DEGREES, 0.5);
  }
}

/** How far the minimum of some frames lies below their mean: 1 + 2 (d − 1)(1 − M) / (Q − 2M). */
class MinimumBias {
  private readonly m: number;
  private readonly rise: number;

  constructor(frames: number) {
    const upper = Math.min(M_FRAMES.findLastIndex((known) => known <= Math.max(1, frames)) + 1, M_FRAMES.length - 1);
    const share = Math.min(1, (frames - M_FRAMES[upper - 1]) / (M_FRAMES[upper] - M_FRAMES[upper - 1]));
    this.m = M_VALUES[upper - 1] + share * (M_VALUES[upper] - M_VALUES[upper - 1]);
    this.rise = 2 * (frames - 1) * (1 - this.m);
  }

  /** The bias for each 1/Q, times `overall`. */
  of(v: Vectors, inverseDegrees: Vector, overall: number): Vector {
    const numerator = v.affine(inverseDegrees, overall * (this.rise - 2 * this.m), overall);
    return v.div(numerator, v.affine(inverseDegrees, -2 * this.m, 1));
  }
}

/** The steadier the smoothed periodogram, the more a local minimum is trusted. */
function maxRise(meanInverseDegrees: number): number {
  if (meanInverseDegrees < 0.03) return 8;
  if (meanInverseDegrees < 0.05) return 4;
  return meanInverseDegrees < 0.06 ? 2 : 1.2;
}
