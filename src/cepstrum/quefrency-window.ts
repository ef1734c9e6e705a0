import { toUnitSum } from '../dsp/sums.ts';

/**
 * The Hamming window that smooths a cepstrum over quefrency (Gerkmann 2010, eqs. 2.45 and 3.1), as taps that sum to 1.
 * Its end point is shared between both sides, so that an even length shifts no peak.
 */
export function centredHamming(length: number): Float32Array {
  const reach = Math.max(1, Math.round(length / 2));
  const taps = Float32Array.from({ length: 2 * reach + 1 }, (_, index) => {
    const weight = 0.54 - 0.46 * Math.cos((Math.PI * index) / reach);
    return index % (2 * reach) === 0 ? weight / 2 : weight;
  });
  return toUnitSum(taps);
}
