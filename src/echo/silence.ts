import type { Vector, Vectors } from '../kernels/vectors.ts';

/** So many zeros in a row are no accident of rounding. */
export const SILENT_RUN = 16;

/**
 * Later stages know a channel that is muted or left out by its exact zeros, so `output` gets zeros where `input` has a run
 * of them. The input begins `SILENT_RUN` − 1 samples earlier.
 */
export function keepSilence(v: Vectors, output: Vector, input: Vector): Vector {
  return v.mul(output, v.greater(v.convolve(v.abs(input), v.fill(SILENT_RUN, 1)), v.fill(v.length(output), 0)));
}
