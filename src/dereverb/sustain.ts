import { FrameHistory } from '../dsp/frame-history.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { DEREVERBERATION_SETTINGS } from './settings.ts';

/** Spots held vowels and notes. They are as predictable as reverberation, so a predictor that learnt them would remove them. */
export class SustainDetector {
  private readonly lags: number[];
  private readonly firstBin: number;
  private readonly width: number;
  private readonly history: FrameHistory;

  constructor({ hopSeconds, binHz }: StftLayout) {
    const { lagSeconds, lowHz, highHz } = DEREVERBERATION_SETTINGS.held;
    this.lags = lagSeconds.map((seconds) => Math.round(seconds / hopSeconds));
    this.firstBin = Math.round(lowHz / binHz);
    this.width = Math.round((highHz - lowHz) / binHz);
    this.history = new FrameHistory(this.width, Math.max(...this.lags) + 1);
  }

  /** Takes the next frame's power in one channel. */
  isSustained(v: Vectors, spectrum: Vector): boolean {
    const { history } = this;
    const power = v.slice(spectrum, this.firstBin, this.width);
    v.store(history.add(), power);
    return this.lags.some((lag) => {
      const before = history.load(v, history.count - 1 - lag, 1);
      return v.sum(v.min(power, before)) > DEREVERBERATION_SETTINGS.held.overlap * v.sum(v.max(power, before));
    });
  }
}
