import { inverseTrigamma } from '../dsp/special.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { type PitchBinSettings, PitchBins } from './pitch-bins.ts';
import { allocateCepstra, type Cepstra } from './recursion.ts';
import { SpectrumSmoother } from './smoother.ts';
import { cepstralVariance, smoothingBias, varianceShares } from './statistics.ts';
import { cepstralGrid, quefrencyIndex, toCepstrum, toSpectrum } from './transform.ts';

/** Cepstral nulling with its bias correction (Gerkmann 2010, Algorithms 2 and 4). A subclass says what is kept. */
abstract class CepstralNulling extends SpectrumSmoother {
  private readonly shapeBefore: number;
  readonly cepstra: Cepstra;
  /** The shape μ̄ of the last smoothed frame. */
  shape: number;
  private readonly shares: Float32Array;

  constructor(layout: StftLayout, shapeBefore: number) {
    super(layout.binCount);
    this.shapeBefore = shapeBefore;
    this.cepstra = allocateCepstra(cepstralGrid(layout));
    this.shares = varianceShares(cepstralVariance(layout, { shape: shapeBefore }));
    this.shape = shapeBefore;
  }

  /** The correction that goes with `shape`. */
  get bias(): number {
    return smoothingBias(this.shapeBefore, this.shape);
  }

  apply(v: Vectors, power: Vector, f0: number | undefined): Vector {
    const cepstrum = toCepstrum(v, v.log(power));
    const kept = this.indicator(v, cepstrum, f0);
    const nulled = v.mul(cepstrum, kept); // eq. 2.5
    this.shape = inverseTrigamma(v.dot(kept, v.load(this.shares))); // eq. 2.30
    v.store(this.cepstra.before, cepstrum);
    v.store(this.cepstra.after, nulled);
    return toSpectrum(v, nulled, this.bias);
  }

  reset(): void {
    this.shape = this.shapeBefore;
  }

  /** 1 for each coefficient to keep, else 0. */
  protected abstract indicator(v: Vectors, cepstrum: Vector, f0: number | undefined): Vector;
}

/** What `SetNulling` keeps. */
export interface SetNullingSettings extends PitchBinSettings {
  /** The highest quefrency of the envelope. Default 2 ms, as in Gerkmann (2010, section 2.3.4). */
  envelopeSeconds?: number;
  /** The shape of the powers. Default 1. */
  shape?: number;
}

/** Keeps the spectral envelope and the pitch, and nulls the rest of the cepstrum (Gerkmann 2010, eq. 2.6). */
export class SetNulling extends CepstralNulling {
  private readonly envelopeCount: number;
  private readonly pitchBins: PitchBins;

  constructor(layout: StftLayout, settings: SetNullingSettings = {}) {
    super(layout, settings.shape ?? 1);
    const grid = cepstralGrid(layout);
    this.envelopeCount = quefrencyIndex(grid, settings.envelopeSeconds ?? 0.002) + 1;
    this.pitchBins = new PitchBins(grid, settings);
  }

  protected indicator(v: Vectors, cepstrum: Vector, f0: number | undefined): Vector {
    const kept = v.slice(v.fill(this.envelopeCount, 1), 0, v.length(cepstrum));
    this.pitchBins.update(v, cepstrum, f0);
    this.pitchBins.mark(v, kept, 1);
    return kept;
  }
}

/** What `ThresholdNulling` keeps. */
export interface ThresholdNullingSettings {
  /** The threshold, in standard deviations of each coefficient. Default 3. */
  deviations?: number;
  /** The shape of the powers. Default 1. */
  shape?: number;
}

/** Nulls the cepstral coefficients that chance explains (Stoica and Sandgren 2007). It needs no pitch. */
export class ThresholdNulling extends CepstralNulling {
  private readonly thresholds: Float32Array;

  constructor(layout: StftLayout, { deviations = 3, shape = 1 }: ThresholdNullingSettings = {}) {
    super(layout, shape);
    this.thresholds = cepstralVariance(layout, { shape }).map((variance) => deviations * Math.sqrt(variance));
    // Coefficient 0 is the level, whose zero is arbitrary.
    this.thresholds[0] = -1;
  }

  protected indicator(v: Vectors, cepstrum: Vector): Vector {
    return v.greater(v.abs(cepstrum), v.load(this.thresholds));
  }
}
