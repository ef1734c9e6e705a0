import type { Cepstra, CepstralSmoothing } from '../cepstrum/recursion.js';
import { CepstralSmoother } from '../cepstrum/smoother.js';
import type { StftLayout } from '../dsp/stft.js';
import { vectors } from '../kernels/vectors.js';
import { fixedPriorPresence } from '../noise/likelihood.js';
import { type DetectionSettings, EVEN_PRIOR, optimalFixedSnr } from './detection.js';
import type { Estimator, PostFilterFrame } from './estimator.js';
import { PRESENCE_SMOOTHING } from './parameters.js';

/** Settings of `CepstralPresence`. Here the true SNR ranges from −10 to 25 dB by default. */
export interface CepstralPresenceSettings extends DetectionSettings {
  /** Default: that of Gerkmann (2010, eq. 5.18). */
  smoothing?: CepstralSmoothing;
}

/** Speech presence with fixed priors, from the a posteriori SNR after TCS (Gerkmann 2010, section 5.5). */
export class CepstralPresence implements Estimator {
  readonly cepstra: Cepstra;
  /** The optimal fixed a priori SNR, as a power ratio. */
  readonly fixedSnr: number;
  private readonly prior: number;
  private readonly smoother: CepstralSmoother;
  private readonly presence: Float32Array;

  constructor(
    layout: StftLayout,
    { smoothing = PRESENCE_SMOOTHING, snrRangeDb = [-10, 25], ...detection }: CepstralPresenceSettings = {},
  ) {
    this.smoother = new CepstralSmoother(layout, smoothing);
    this.cepstra = this.smoother.cepstra;
    this.fixedSnr = optimalFixedSnr(this.smoother.shape, { ...detection, snrRangeDb });
    this.prior = detection.prior ?? EVEN_PRIOR;
    this.presence = new Float32Array(layout.binCount);
  }

  estimate({ posteriorSnr, f0 }: PostFilterFrame): Float32Array {
    const v = vectors();
    const smoothed = this.smoother.apply(v, v.load(posteriorSnr), f0);
    v.store(this.presence, fixedPriorPresence(v, smoothed, this.smoother.shape, this.fixedSnr, this.prior)); // eq. 5.19
    return this.presence;
  }

  reset(): void {
    this.smoother.reset();
  }
}
