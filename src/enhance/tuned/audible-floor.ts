import { dbToAmplitude, powerToDb } from '../../dsp/decibels.ts';
import { highPassWeights } from '../../dsp/high-pass.ts';
import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { sumOf } from '../../dsp/sums.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { VectorEstimator, type VectorFrame } from '../vector-estimator.ts';

/** Noise this far under the speech's peaks is left alone. For each decibel more of it, the floor falls by the slope. */
const QUIET_DB = 42;
const SLOPE = 1.5;
const PEAK_SECONDS = 4;
/** The ear, too, makes little of a rumble. */
const CORNER_HZ = 300;

/** Weights that sum a periodogram to its audible power, whatever the frame. */
export function audibility(layout: StftLayout): Kept {
  const scale = layout.fftSize * sumOf(layout.window.map((height) => height ** 2));
  return new Kept(highPassWeights(layout, CORNER_HZ, 2).map((weight) => weight / scale));
}

/** Eases the filter off as the noise becomes inaudible beside the speech, so that a clean recording is left alone. */
export class AudibleFloor extends VectorEstimator {
  private readonly audibility: Kept;
  private readonly kept: number;
  private peak = 0;

  constructor(layout: StftLayout) {
    super(layout);
    this.audibility = audibility(layout);
    this.kept = smoothingFactor(PEAK_SECONDS, layout.hopSeconds);
  }

  apply(v: Vectors, { power, noise, gains, recordedNoise }: VectorFrame): Vector {
    const audibility = v.recall(this.audibility);
    this.peak *= this.kept;
    // Few frames are loud enough for the speech in them to be a new peak.
    if (v.dot(power, audibility) > this.peak) {
      this.peak = Math.max(this.peak, v.dot(v.mul(gains, gains), v.mul(power, audibility)));
    }
    const marginDb = powerToDb(this.peak / (Math.max(v.dot(noise, audibility), recordedNoise) + TINY));
    const floor = dbToAmplitude(SLOPE * Math.min(0, marginDb - QUIET_DB));
    return v.affine(gains, 1 - floor, floor);
  }

  reset(): void {
    this.peak = 0;
  }
}
