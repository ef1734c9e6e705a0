import { smoothingFactor } from '../../dsp/stage.js';
import type { StftLayout } from '../../dsp/stft.js';
import { vectors } from '../../kernels/vectors.js';
import type { Estimator, PostFilterFrame } from '../estimator.js';

/** Noise that passes for silence: pink above the corner, with this much of the speech's peak power in a hertz below it. */
const QUIET_DB = -80;
const CORNER_HZ = 500;
const PEAK_SECONDS = 4;
/** An offset or a rumble says nothing of the speech's level. */
const LOWEST_SPEECH_HZ = 60;

/** Takes no more off a bin than makes its noise inaudible beside the speech, so that a clean recording is left alone. */
export class AudibleFloor implements Estimator {
  private readonly gains: Float32Array;
  private readonly quietShares: Float32Array;
  private readonly isSpeech: Float32Array;
  private readonly kept: number;
  private peak = 0;

  constructor({ binCount, binHz, hopSeconds }: StftLayout) {
    this.gains = new Float32Array(binCount);
    this.quietShares = this.gains.map((_, bin) => (10 ** (QUIET_DB / 10) * binHz) / (1 + (bin * binHz) / CORNER_HZ));
    this.isSpeech = this.gains.map((_, bin) => Number(bin * binHz > LOWEST_SPEECH_HZ));
    this.kept = smoothingFactor(PEAK_SECONDS, hopSeconds);
  }

  estimate(frame: PostFilterFrame): Float32Array {
    const v = vectors();
    const gains = v.load(frame.gains);
    const speech = v.dot(v.mul(gains, gains), v.mul(v.load(frame.power), v.load(this.isSpeech)));
    this.peak = Math.max(this.kept * this.peak, speech);
    const floor = v.sqrt(v.div(v.affine(v.load(this.quietShares), this.peak, 0), v.load(frame.noise)));
    v.store(this.gains, v.max(gains, floor));
    return this.gains;
  }

  reset(): void {
    this.peak = 0;
  }
}
