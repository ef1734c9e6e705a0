import type { Vector, Vectors } from '../kernels/vectors.js';

/** Averages each element with its neighbours under an odd number of taps. The ends are mirrored, as a spectrum's are. */
export function smooth(v: Vectors, x: Vector, taps: Vector): Vector {
  return v.convolve(v.extend(x, v.length(taps) >> 1), taps);
}
