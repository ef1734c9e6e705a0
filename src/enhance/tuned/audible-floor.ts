import { smoothingFactor } from '../../dsp/stage.js';
import type { StftLayout } from '../../dsp/stft.js';
import { vectors } from '../../kernels/vectors.js';
import type { Estimator, PostFilterFrame } from '../estimator.js';

/** Noise is quiet enough when, spread evenly over this band, it would lie this far under the speech's peaks. */
const QUIET_DB = -52;
const QUIET_BAND_HZ = 8000;
const PEAK_SECONDS = 4;
const FLOOR_POWER = 0.5;
const TILT_HZ = 500;
const TILT = 1;

/** Takes no more off a bin than makes its noise inaudible beside the speech, so that a clean recording is left alone. */
export class AudibleFloor implements Estimator {
  private readonly gains: Float32Array;
  private readonly quietShares: Float32Array;
  private readonly kept: number;
  private peak = 0;

  constructor({ binCount, binHz, hopSeconds }: StftLayout) {
    this.gains = new Float32Array(binCount);
    this.quietShares = this.gains.map(
      (_, bin) =>
        ((10 ** (QUIET_DB / 10) * binHz) / QUIET_BAND_HZ) *
        ((1 + 2000 / TILT_HZ) / (1 + (bin * binHz) / TILT_HZ)) ** TILT,
    );
    this.kept = smoothingFactor(PEAK_SECONDS, hopSeconds);
  }

  estimate(frame: PostFilterFrame): Float32Array {
    const v = vectors();
    const gains = v.load(frame.gains);
    this.peak = Math.max(this.kept * this.peak, v.dot(v.mul(gains, gains), v.load(frame.power)));
    const ratio = v.div(v.affine(v.load(this.quietShares), this.peak, 0), v.load(frame.noise));
    v.store(
      this.gains,
      v.max(gains, FLOOR_POWER === 0.5 ? v.sqrt(ratio) : v.exp(v.affine(v.log(ratio), FLOOR_POWER, 0))),
    );
    return this.gains;
  }

  reset(): void {
    this.peak = 0;
  }
}
