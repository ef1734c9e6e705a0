import type { StftLayout } from '../dsp/stft.ts';
import { DEREVERBERATION_SETTINGS } from './settings.ts';

/** Bins in a band: one vector's lanes. */
export const BAND_WIDTH = 4;

/** Which earlier frames predict a frame's reverberation. */
export class Taps {
  readonly channelCount: number;
  /** Frames back. */
  readonly lags: number[];
  /** The longest lag. */
  readonly span: number;
  /** Channels × taps. */
  readonly inputCount: number;
  /** The first inputs, which are left out where the gain of dereverberation is judged. */
  readonly earlyCount: number;
  /** The floats in one frame of one band. */
  readonly frameLength: number;

  constructor({ window, hop, hopSeconds }: StftLayout, channelCount: number) {
    const { most, mostInputs, spacingSeconds, delayShare } = DEREVERBERATION_SETTINGS.taps;
    this.channelCount = channelCount;
    const count = Math.min(most, Math.floor(mostInputs / channelCount));
    const spacing = Math.max(1, Math.round(spacingSeconds / hopSeconds));
    this.lags = Array.from(
      { length: count },
      (_, tap) => Math.round((delayShare * window.length) / hop) + tap * spacing,
    );
    this.span = this.lags[count - 1];
    this.inputCount = count * channelCount;
    const early = this.lags.filter((lag) => lag * hopSeconds < DEREVERBERATION_SETTINGS.gain.pairLagSeconds);
    this.earlyCount = channelCount === 2 ? Math.min(early.length, count - 1) * channelCount : 0;
    this.frameLength = 2 * BAND_WIDTH * channelCount;
  }

  /** In a run of frames that starts `span` early, the indices at these lags for `count` frames `stride` apart. */
  indices(lags: readonly number[], count: number, stride: number): Float32Array {
    const frames = Array.from({ length: count }, (_, frame) => this.span + frame * stride);
    return Float32Array.from(frames.flatMap((frame) => lags.map((lag) => frame - lag)));
  }
}
