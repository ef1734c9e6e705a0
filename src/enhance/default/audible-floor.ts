import { dbToAmplitude, powerToDb } from '../../dsp/decibels.ts';
import { highPassWeights } from '../../dsp/high-pass.ts';
import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { TOP_HZ } from '../../speech/grid.ts';
import { VectorEstimator, type VectorFrame } from '../vector-estimator.ts';
import type { DefaultFilterSettings } from './settings.ts';

const NOISE_GAIN_SPREAD = 0.03;

/** Eases the filter off as the noise becomes inaudible beside the speech, so that a clean recording is left alone. */
export class AudibleFloor extends VectorEstimator {
  private readonly settings: DefaultFilterSettings;
  private readonly hopSeconds: number;
  private readonly audibility: Kept;
  private peak = 0;
  private noise = 0;

  constructor(layout: StftLayout, settings: DefaultFilterSettings) {
    super(layout);
    this.settings = settings;
    this.hopSeconds = layout.hopSeconds;
    this.audibility = new Kept(highPassWeights(layout, settings.cornerHz, 1).fill(0, Math.ceil(TOP_HZ / layout.binHz)));
  }

  apply(v: Vectors, { power, gains }: VectorFrame): Vector {
    const { quietDb, floorSlope, peakSeconds, noiseSeconds, noiseGain } = this.settings;
    const audible = v.mul(power, v.recall(this.audibility));
    const noise = v.dot(
      v.logistic(v.affine(gains, -1 / NOISE_GAIN_SPREAD, noiseGain / NOISE_GAIN_SPREAD), 30),
      audible,
    );
    this.peak = Math.max(
      smoothingFactor(peakSeconds, this.hopSeconds) * this.peak,
      v.dot(v.mul(gains, gains), audible),
    );
    this.noise = noise + smoothingFactor(noiseSeconds, this.hopSeconds) * (this.noise - noise);
    const floor = dbToAmplitude(floorSlope * Math.min(0, powerToDb(this.peak / (this.noise + TINY)) - quietDb));
    return v.affine(gains, 1 - floor, floor);
  }

  reset(): void {
    this.peak = 0;
    this.noise = 0;
  }
}
