import type { StftLayout } from './stft.ts';

/** For each bin, the share of its power that a Butterworth high-pass filter lets through. */
export function highPassWeights({ binCount, binHz }: StftLayout, cornerHz: number, order: number): Float32Array {
  return new Float32Array(binCount).map((_, bin) => 1 - 1 / (1 + ((bin * binHz) / cornerHz) ** (2 * order)));
}
