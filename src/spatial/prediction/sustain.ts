import { FrameHistory } from '../../dsp/frame-history.js';
import type { StftLayout } from '../../dsp/stft.js';
import { smoothingTaps } from '../../dsp/windows.js';
import { TINY, type Vector, type Vectors } from '../../kernels/vectors.js';

const TOP_HZ = 2000;
const STEADY_SECONDS = 0.048;
/** The least overlap of a sustained spectrum with its earlier self. Reverberation has faded below it by then. */
const STEADY_OVERLAP = 0.7;
/** Harmonics stand this many times above the geometric mean around them. Noise stays under 2. */
const PEAKINESS = 4;
const SURROUNDINGS_HZ = 150;

/** Spots held vowels and notes. They are as predictable as any echo, so a predictor that learnt them would remove them. */
export class SustainDetector {
  private readonly binCount: number;
  private readonly lag: number;
  private readonly history: FrameHistory;
  private readonly taps: Float32Array;

  constructor({ binHz, hopSeconds }: StftLayout) {
    this.binCount = Math.round(TOP_HZ / binHz);
    this.lag = Math.round(STEADY_SECONDS / hopSeconds);
    this.history = new FrameHistory(this.binCount, this.lag + 1);
    this.taps = smoothingTaps(Math.round(SURROUNDINGS_HZ / binHz));
  }

  /** Takes the next frame's power. */
  isSustained(v: Vectors, power: Vector): boolean {
    const now = v.affine(v.slice(power, 0, this.binCount), 1, TINY);
    v.store(this.history.add(), now);
    const before = this.history.load(v, this.history.count - 1 - this.lag, 1);
    if (v.sum(v.min(now, before)) < STEADY_OVERLAP * v.sum(v.max(now, before))) return false;
    const surroundings = v.exp(v.convolve(v.extend(v.log(now), this.taps.length >> 1), v.load(this.taps)));
    return v.sum(now) > PEAKINESS * v.sum(surroundings);
  }
}
