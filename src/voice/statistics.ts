// Each gives NaN for too few values.
import { meanOf, sumOf } from '../dsp/sums.ts';

/** Of values in rising order, with value i of n at the share (i + ½) / n, as in Praat. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const place = Math.max(0, Math.min(sorted.length - 1, share * sorted.length - 0.5));
  const below = sorted[Math.floor(place)];
  return below + (place % 1) * (sorted[Math.ceil(place)] - below);
}

export function sorted(values: Iterable<number>): Float64Array {
  return Float64Array.from(values).sort();
}

/** The median, or the upper of the two middle values. It reorders the values, and is quicker than sorting them. */
export function selectMedian(values: Float32Array): number {
  const middle = values.length >> 1;
  for (let low = 0, high = values.length - 1; low < high; ) {
    const pivot = values[middle];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const value = values[left];
      values[left++] = values[right];
      values[right--] = value;
    }
    if (right < middle) low = left;
    if (left > middle) high = right;
  }
  return values[middle];
}

export function standardDeviation(values: readonly number[]): number {
  return Math.sqrt(covariance(values, values));
}

/** Of the least-squares line. */
export function slope(x: readonly number[], y: readonly number[]): number {
  return covariance(x, y) / covariance(x, x);
}

function covariance(x: readonly number[], y: readonly number[]): number {
  const [xMean, yMean] = [meanOf(x), meanOf(y)];
  return sumOf(x.map((value, index) => (value - xMean) * (y[index] - yMean))) / Math.max(0, x.length - 1);
}
