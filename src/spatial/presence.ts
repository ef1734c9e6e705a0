import type { Spectra } from '../dsp/stft.js';

/** Whether a channel of a frame is digital silence, as one is that the channel check has left out. */
export function isSilent(spectra: Spectra, channel: number, width: number): boolean {
  const start = 2 * width * channel;
  for (let bin = 1; bin < width; bin++) {
    if (spectra[start + bin] !== 0 || spectra[start + width + bin] !== 0) return false;
  }
  return true;
}
