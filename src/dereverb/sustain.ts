import { FrameHistory } from '../dsp/frame-history.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';

const STEADY_SECONDS = 0.048;
/** The least overlap of a sustained spectrum with its earlier self. Noise flickers to about 1/3, and an echo fades. */
const STEADY_OVERLAP = 0.6;

/** Spots held vowels and notes. They are as predictable as any echo, so a predictor that learnt them would remove them. */
export class SustainDetector {
  private readonly lag: number;
  private readonly history: FrameHistory;

  constructor({ width, hopSeconds }: StftLayout) {
    this.lag = Math.round(STEADY_SECONDS / hopSeconds);
    this.history = new FrameHistory(width, this.lag + 1);
  }

  /** Takes the next frame's power in one channel. */
  isSustained(v: Vectors, power: Vector): boolean {
    v.store(this.history.add(), power);
    const before = this.history.load(v, this.history.count - 1 - this.lag, 1);
    return v.sum(v.min(power, before)) > STEADY_OVERLAP * v.sum(v.max(power, before));
  }
}
