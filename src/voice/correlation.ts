import { parabolicOffset } from '../dsp/parabola.ts';
import { TINY, vectors } from '../kernels/vectors.ts';

/** A stretch of samples, and the lags by which it is shifted against them. A negative lag looks back. */
export interface Comparison {
  first: number;
  length: number;
  firstLag: number;
  lastLag: number;
}

/** The stretch's normalised cross-correlation at each lag (Talkin 1995), or nothing if the samples end too soon. */
export function crossCorrelation(samples: Float32Array, comparison: Comparison): Float32Array | undefined {
  const { first, length, firstLag, lastLag } = comparison;
  const [from, to] = [first + Math.min(0, firstLag), first + length + Math.max(0, lastLag)];
  if (from < 0 || to > samples.length) return undefined;
  const v = vectors();
  const raw = v.load(samples.subarray(from, to));
  const centred = v.affine(raw, 1, -v.sum(raw) / (to - from));
  const stretch = v.slice(centred, first - from, length);
  const shifted = v.slice(centred, first - from + firstLag, length + lastLag - firstLag);
  const correlation = new Float32Array(lastLag - firstLag + 1);
  v.store(correlation, v.convolve(shifted, stretch));

  const energy = v.dot(stretch, stretch);
  const squares = v.mul(shifted, shifted);
  let shiftedEnergy = v.sumRange(squares, 0, length - 1);
  const square = v.view(squares, v.length(squares));
  for (let lag = 0; lag < correlation.length; lag++) {
    shiftedEnergy += square[lag + length - 1];
    correlation[lag] /= Math.sqrt(energy * Math.max(0, shiftedEnergy)) + TINY;
    shiftedEnergy -= square[lag];
  }
  return correlation;
}

/** Where the highest local maximum lies, by a parabola, or NaN if there is none at least `margin` from the ends. */
export function highestPeak(values: Float32Array, margin = 1): number {
  let best = -1;
  for (let index = margin; index < values.length - margin; index++) {
    const value = values[index];
    if (value > values[index - 1] && value >= values[index + 1] && (best < 0 || value > values[best])) best = index;
  }
  return best < 0 ? Number.NaN : best + parabolicOffset(values[best - 1], values[best], values[best + 1]);
}
