import type { Spectra, StftLayout } from './stft.ts';

/** Writes the spectrum of a delay and a gain into bins `start` to `end` of one channel, whose bins count from `firstBin`. */
export function writeDelay(
  target: Spectra,
  { width, binHz }: Pick<StftLayout, 'width' | 'binHz'>,
  channel: number,
  delaySeconds: number,
  gain: number,
  start: number,
  end: number,
  firstBin = 0,
): void {
  // Turning from bin to bin costs far less than a sine and a cosine for each.
  const turn = -2 * Math.PI * binHz * delaySeconds;
  const turnRe = Math.cos(turn);
  const turnIm = Math.sin(turn);
  let re = gain * Math.cos(turn * (firstBin + start));
  let im = gain * Math.sin(turn * (firstBin + start));
  for (let bin = start, at = 2 * width * channel + start; bin < end; bin++, at++) {
    target[at] = re;
    target[at + width] = im;
    const turned = re * turnRe - im * turnIm;
    im = re * turnIm + im * turnRe;
    re = turned;
  }
}
