import type { Cepstra } from '../cepstrum/recursion.js';
import type { SpectrumSmoother } from '../cepstrum/smoother.js';
import { dbToPower } from '../dsp/decibels.js';
import { smoothingFactor } from '../dsp/stage.js';
import type { StftLayout } from '../dsp/stft.js';
import { vectors } from '../kernels/vectors.js';
import { MAX_RATIO } from '../noise/tracker.js';
import type { Estimator, PostFilterFrame } from './estimator.js';
import { MIN_PRIOR_SNR_DB, timeConstantOf } from './parameters.js';

/** Settings of `DecisionDirectedSnr`. */
export interface DecisionDirectedSettings {
  /** Seconds. Longer gives less musical noise and duller onsets. The default is a factor of 0.98 at a hop of 16 ms. */
  timeConstant?: number;
  /** The lowest result. Default −25. */
  minSnrDb?: number;
}

/** The a priori SNR from the previous frame's speech estimate (Ephraim and Malah 1984; Gerkmann 2010, eq. 3.14). */
export class DecisionDirectedSnr implements Estimator {
  private readonly snr: Float32Array;
  private readonly previousPosteriorSnr: Float32Array;
  private readonly factor: number;
  private readonly minSnr: number;

  constructor(
    layout: StftLayout,
    { timeConstant = timeConstantOf(0.98), minSnrDb = MIN_PRIOR_SNR_DB }: DecisionDirectedSettings = {},
  ) {
    this.snr = new Float32Array(layout.binCount);
    this.previousPosteriorSnr = new Float32Array(layout.binCount);
    this.factor = smoothingFactor(timeConstant, layout.hopSeconds);
    this.minSnr = dbToPower(minSnrDb);
  }

  estimate({ posteriorSnr, speechGains }: PostFilterFrame): Float32Array {
    const v = vectors();
    const gains = v.load(speechGains);
    const previous = v.mul(v.mul(gains, gains), v.load(this.previousPosteriorSnr));
    const snr = v.mix(previous, this.factor, v.affine(v.load(posteriorSnr), 1, -1), 1 - this.factor);
    v.store(this.snr, v.clamp(snr, this.minSnr, MAX_RATIO));
    this.previousPosteriorSnr.set(posteriorSnr);
    return this.snr;
  }

  reset(): void {
    this.previousPosteriorSnr.fill(0);
  }
}

/** Settings of `CepstralSnr`. */
export interface CepstralSnrSettings {
  /** The lowest result. Default −25. */
  minSnrDb?: number;
  /** The lowest SNR of a single frame, before smoothing. Default −30. */
  minInstantSnrDb?: number;
}

/** The a priori SNR from each frame's speech power, smoothed in the cepstral domain (Gerkmann 2010, section 3.2.2). */
export class CepstralSnr implements Estimator {
  readonly cepstra: Cepstra;
  private readonly snr: Float32Array;
  private readonly minSnr: number;
  private readonly minInstantSnr: number;

  constructor(
    layout: StftLayout,
    private readonly smoother: SpectrumSmoother,
    { minSnrDb = MIN_PRIOR_SNR_DB, minInstantSnrDb = -30 }: CepstralSnrSettings = {},
  ) {
    this.cepstra = smoother.cepstra;
    this.snr = new Float32Array(layout.binCount);
    this.minSnr = dbToPower(minSnrDb);
    this.minInstantSnr = dbToPower(minInstantSnrDb);
  }

  estimate(frame: PostFilterFrame): Float32Array {
    const v = vectors();
    const noise = v.load(frame.noise);
    const instantSnr = v.clamp(v.affine(v.load(frame.posteriorSnr), 1, -1), this.minInstantSnr, MAX_RATIO); // eq. 3.12
    const speech = this.smoother.apply(v, v.mul(noise, instantSnr), frame.f0); // eq. 3.15
    v.store(this.snr, v.clamp(v.div(speech, noise), this.minSnr, MAX_RATIO)); // eq. 3.16
    return this.snr;
  }

  reset(): void {
    this.smoother.reset();
  }
}
