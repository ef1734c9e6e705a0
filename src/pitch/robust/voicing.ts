import type { Vector, Vectors } from '../../kernels/vectors.js';
import { BAND_COUNT, type Features } from './features.js';

/** The voicing network reads this many frames after the one that it judges, and `SPAN` in all. */
export const VOICING_LOOKAHEAD = 2;
const SPAN = 7;
const SUMMARY_LENGTH = 2 * BAND_COUNT + 4;

/** The recent frames in brief: how loud each band was, and how clear, sharp and steady the pitch. */
export class VoicingContext {
  static readonly inputCount = SPAN * SUMMARY_LENGTH;
  /** The summaries, oldest first. */
  readonly inputs = new Float32Array(VoicingContext.inputCount);
  private lastPeak = 0;
  private isEmpty = true;

  /** Takes the pitch network's log odds of each candidate against silence, and returns them as shares that sum to 1. */
  add(v: Vectors, { bands }: Features, logOdds: Vector): Vector {
    const peak = v.argmax(logOdds);
    const highest = v.at(logOdds, peak);
    const odds = v.exp(v.clamp(v.affine(logOdds, 1, -highest), -30, 0));
    const total = v.sum(odds);
    this.repeat();
    const { inputs } = this;
    const start = inputs.length - SUMMARY_LENGTH;
    inputs[start] = Math.asinh(0.3 * (highest + Math.log(total)));
    inputs[start + 1] = (2 * v.sum(v.slice(odds, peak - 2, 5))) / total - 1;
    inputs[start + 2] = 2 / total - 0.5;
    inputs[start + 3] = Math.min(Math.abs(peak - this.lastPeak), 6) / 4 - 0.75;
    inputs.set(bands, start + 4);
    this.lastPeak = peak;
    if (this.isEmpty) for (let frame = 1; frame < SPAN; frame++) this.repeat();
    this.isEmpty = false;
    return v.affine(odds, 1 / total, 0);
  }

  /** Moves on by a frame like the last, which is what stands beyond both ends of a stream. */
  repeat(): void {
    this.inputs.copyWithin(0, SUMMARY_LENGTH);
  }

  reset(): void {
    this.lastPeak = 0;
    this.isEmpty = true;
  }
}
