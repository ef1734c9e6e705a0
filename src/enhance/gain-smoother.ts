import { type Cepstra, CepstralRecursion, type CepstralSmoothing } from '../cepstrum/recursion.ts';
import { toCepstrum, toSpectrum } from '../cepstrum/transform.ts';
import { dbToAmplitude } from '../dsp/decibels.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { GAIN_SMOOTHING } from './parameters.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** Settings of `GainSmoother`. */
export interface GainSmootherSettings {
  /** Default: that of Gerkmann (2010, eq. 3.11). */
  smoothing?: CepstralSmoothing;
  /** The lowest gain before smoothing. Default −22. */
  floorDb?: number;
  /** Without the logarithm there is no bias to correct, but the gains fall more slowly after speech. Default true. */
  logarithm?: boolean;
}

/** The arithmetic over the geometric mean of gains that are uniform from 0 to 1, then floored (Gerkmann 2010, eq. 3.10). */
export function gainSmoothingBias(floor: number): number {
  return 0.5 * (1 + floor * floor) * Math.exp(1 - floor);
}

/**
 * Temporal cepstrum smoothing of a frame's `gains`, which may be any gain function or mask (Gerkmann 2010, section 3.1).
 * The result may stray a little outside the floor and 1.
 */
export class GainSmoother extends VectorEstimator {
  readonly cepstra: Cepstra;
  private readonly recursion: CepstralRecursion;
  private readonly floor: number;
  private readonly logarithm: boolean;

  constructor(
    layout: StftLayout,
    { smoothing = GAIN_SMOOTHING, floorDb = -22, logarithm = true }: GainSmootherSettings = {},
  ) {
    super(layout);
    this.recursion = new CepstralRecursion(layout, smoothing);
    this.cepstra = this.recursion.cepstra;
    this.floor = dbToAmplitude(floorDb);
    this.logarithm = logarithm;
  }

  apply(v: Vectors, { gains, f0 }: VectorFrame): Vector {
    const { recursion, floor, logarithm } = this;
    const limited = v.clamp(gains, floor, 1);
    const cepstrum = toCepstrum(v, logarithm ? v.log(limited) : limited);
    const averaged = recursion.average(v, cepstrum, recursion.adapt(v, cepstrum, f0));
    return logarithm ? toSpectrum(v, averaged, gainSmoothingBias(floor)) : v.cosineTransform(averaged);
  }

  reset(): void {
    this.recursion.reset();
  }
}
