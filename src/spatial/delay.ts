import type { Spectra, StftLayout } from '../dsp/stft.js';

/** Writes the spectrum of a delay and a gain into bins `start` to `end` of one channel. */
export function writeDelay(
  target: Spectra,
  { width, binHz }: StftLayout,
  channel: number,
  delaySeconds: number,
  gain: number,
  start: number,
  end: number,
): void {
  for (let bin = start, at = 2 * width * channel + start; bin < end; bin++, at++) {
    const phase = -2 * Math.PI * bin * binHz * delaySeconds;
    target[at] = gain * Math.cos(phase);
    target[at + width] = gain * Math.sin(phase);
  }
}
