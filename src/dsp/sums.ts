// In double precision, for set-up and for results. Work on every frame goes through the vector kernels.

export function sumOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** NaN when there are no values. */
export function meanOf(values: ArrayLike<number>): number {
  return sumOf(values) / values.length;
}

/** Scales weights so that they sum to 1. */
export function toUnitSum(weights: Float32Array): Float32Array {
  const sum = sumOf(weights);
  return weights.map((weight) => weight / sum);
}
