import type { Cepstra } from '../cepstrum/recursion.ts';
import type { SpectrumSmoother } from '../cepstrum/smoother.ts';
import { dbToPower } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { MAX_RATIO } from '../noise/tracker.ts';
import { MIN_PRIOR_SNR_DB, timeConstantOf } from './parameters.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** Settings of `DecisionDirectedSnr`. */
export interface DecisionDirectedSettings {
  /** Seconds. Longer gives less musical noise and duller onsets. The default is a factor of 0.98 at a hop of 16 ms. */
  timeConstant?: number;
  /** The lowest result. Default −25. */
  minSnrDb?: number;
}

/** The a priori SNR from the previous frame's speech estimate (Ephraim and Malah 1984; Gerkmann 2010, eq. 3.14). */
export class DecisionDirectedSnr extends VectorEstimator {
  private readonly previousPosteriorSnr: Kept;
  private readonly factor: number;
  private readonly minSnr: number;

  constructor(
    layout: StftLayout,
    { timeConstant = timeConstantOf(0.98), minSnrDb = MIN_PRIOR_SNR_DB }: DecisionDirectedSettings = {},
  ) {
    super(layout);
    this.previousPosteriorSnr = new Kept(layout.binCount);
    this.factor = smoothingFactor(timeConstant, layout.hopSeconds);
    this.minSnr = dbToPower(minSnrDb);
  }

  apply(v: Vectors, { posteriorSnr, speechGains }: VectorFrame): Vector {
    const previous = v.mul(v.mul(speechGains, speechGains), v.recall(this.previousPosteriorSnr));
    const snr = v.mix(previous, this.factor, v.affine(posteriorSnr, 1, -1), 1 - this.factor);
    v.keep(this.previousPosteriorSnr, posteriorSnr);
    return v.clamp(snr, this.minSnr, MAX_RATIO);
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
export class CepstralSnr extends VectorEstimator {
  private readonly smoother: SpectrumSmoother;
  readonly cepstra: Cepstra;
  private readonly minSnr: number;
  private readonly minInstantSnr: number;

  constructor(
    layout: StftLayout,
    smoother: SpectrumSmoother,
    { minSnrDb = MIN_PRIOR_SNR_DB, minInstantSnrDb = -30 }: CepstralSnrSettings = {},
  ) {
    super(layout);
    this.smoother = smoother;
    this.cepstra = smoother.cepstra;
    this.minSnr = dbToPower(minSnrDb);
    this.minInstantSnr = dbToPower(minInstantSnrDb);
  }

  apply(v: Vectors, { noise, posteriorSnr, f0 }: VectorFrame): Vector {
    const instantSnr = v.clamp(v.affine(posteriorSnr, 1, -1), this.minInstantSnr, MAX_RATIO); // eq. 3.12
    const speech = this.smoother.apply(v, v.mul(noise, instantSnr), f0); // eq. 3.15
    return v.clamp(v.div(speech, noise), this.minSnr, MAX_RATIO); // eq. 3.16
  }

  reset(): void {
    this.smoother.reset();
  }
}
