import type { Cepstra, CepstralSmoothing } from '../cepstrum/recursion.ts';
import { CepstralSmoother } from '../cepstrum/smoother.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { fixedPriorPresence } from '../noise/likelihood.ts';
import { type DetectionSettings, EVEN_PRIOR, optimalFixedSnr } from './detection.ts';
import { PRESENCE_SMOOTHING } from './parameters.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** Settings of `CepstralPresence`. Here the true SNR ranges from −10 to 25 dB by default. */
export interface CepstralPresenceSettings extends DetectionSettings {
  /** Default: that of Gerkmann (2010, eq. 5.18). */
  smoothing?: CepstralSmoothing;
}

/** Speech presence with fixed priors, from the a posteriori SNR after TCS (Gerkmann 2010, section 5.5). */
export class CepstralPresence extends VectorEstimator {
  readonly cepstra: Cepstra;
  /** The optimal fixed a priori SNR, as a power ratio. */
  readonly fixedSnr: number;
  private readonly prior: number;
  private readonly smoother: CepstralSmoother;

  constructor(
    layout: StftLayout,
    { smoothing = PRESENCE_SMOOTHING, snrRangeDb = [-10, 25], ...detection }: CepstralPresenceSettings = {},
  ) {
    super(layout);
    this.smoother = new CepstralSmoother(layout, smoothing);
    this.cepstra = this.smoother.cepstra;
    this.fixedSnr = optimalFixedSnr(this.smoother.shape, { ...detection, snrRangeDb });
    this.prior = detection.prior ?? EVEN_PRIOR;
  }

  apply(v: Vectors, { posteriorSnr, f0 }: VectorFrame): Vector {
    const smoothed = this.smoother.apply(v, posteriorSnr, f0);
    return fixedPriorPresence(v, smoothed, this.smoother.shape, this.fixedSnr, this.prior); // eq. 5.19
  }

  reset(): void {
    this.smoother.reset();
  }
}
