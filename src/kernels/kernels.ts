declare const inArena: unique symbol;

/** Single-precision floats in this thread's scratch arena. It lasts until the next call of `vectors()`. */
export type Vector = number & { readonly [inArena]: true };

/**
 * The vector kernels. Each returns a new vector and leaves its arguments alone, except `place`. None checks a length.
 *
 * A spectrum of an N-point transform is N/2 + 4 real parts and as many imaginary ones: N/2 + 1 bins, padded with zeros
 * to whole lanes. A complex matrix is such entries in column-major order, with `width` bins (a multiple of 4) in each.
 */
export interface Kernels {
  /** A vector of undefined contents. */
  allocate(count: number): Vector;
  /** Ends x and every vector made after it, so that a loop reuses its memory. */
  release(x: Vector): void;
  fill(count: number, value: number): Vector;
  length(x: Vector): number;

  add(x: Vector, y: Vector): Vector;
  sub(x: Vector, y: Vector): Vector;
  mul(x: Vector, y: Vector): Vector;
  div(x: Vector, y: Vector): Vector;
  min(x: Vector, y: Vector): Vector;
  max(x: Vector, y: Vector): Vector;
  /** 1 where x > y, else 0. */
  greater(x: Vector, y: Vector): Vector;
  /** x × xWeight + y × yWeight */
  mix(x: Vector, xWeight: number, y: Vector, yWeight: number): Vector;
  /** x × y + z */
  multiplyAdd(x: Vector, y: Vector, z: Vector): Vector;
  /** x × factor + offset */
  affine(x: Vector, factor: number, offset: number): Vector;
  clamp(x: Vector, low: number, high: number): Vector;
  abs(x: Vector): Vector;
  sqrt(x: Vector): Vector;
  /** For positive x. Zero gives about −88. */
  log(x: Vector): Vector;
  /** log(x × factor + offset) */
  logAffine(x: Vector, factor: number, offset: number): Vector;
  /** Saturates at exp(±87). */
  exp(x: Vector): Vector;
  /** The same for x held between two limits. */
  expWithin(x: Vector, low: number, high: number): Vector;
  /** 1 / (1 + exp(−x)), with x held within ±limit, which is at most 87. */
  logistic(x: Vector, limit: number): Vector;

  sum(x: Vector): number;
  /** The sum of a `slice`. */
  sumRange(x: Vector, start: number, count: number): number;
  /** The sum from each edge up to the next. The edges are whole, do not fall, and lie from 0 to the length of x. */
  sumsBetween(x: Vector, edges: Vector): Vector;
  dot(x: Vector, y: Vector): number;
  maximum(x: Vector): number;
  argmax(x: Vector): number;

  /** `count` elements from `start` on, with zeros where that lies outside x. */
  slice(x: Vector, start: number, count: number): Vector;
  /** Writes x into `target` from `start` on, as far as it fits. */
  place(target: Vector, start: number, x: Vector): void;
  concat(x: Vector, y: Vector): Vector;
  /** Adds `margin` elements at each end, mirrored about the end points as a spectrum is. */
  extend(x: Vector, margin: number): Vector;
  /** `count` elements from `start` on out of every row. */
  columns(x: Vector, rowLength: number, start: number, count: number): Vector;
  /** Both sides are multiples of 4. */
  transpose(x: Vector, rowLength: number): Vector;
  /** The rows of x with these indices, end to end. */
  gatherRows(x: Vector, rowLength: number, indices: Vector): Vector;
  /** Reads x linearly between its elements, holding the end values outside. */
  interpolate(x: Vector, positions: Vector): Vector;
  /** `count` elements on straight lines through the `values` from `start` on, which stand at two or more rising `knots`. */
  polyline(knots: Vector, values: Vector, start: number, count: number): Vector;

  /** out[i] = Σ taps[k] × x[i + k], wherever all taps lie inside x. */
  convolve(x: Vector, taps: Vector): Vector;
  /** Averages each element with its neighbours under an odd number of taps. The ends are mirrored, as by `extend`. */
  smooth(x: Vector, taps: Vector): Vector;
  /** The product of two real row-major matrices that share the dimension `inner`. */
  matrixProduct(left: Vector, right: Vector, inner: number): Vector;
  /**
   * A row for each unit u, as long as its row of `biases` (a multiple of 8): max(floor, bias + scale[u] × Σ weight[u][k] ×
   * x[starts[k] + i]). The weights are small 16-bit integers: for each four units, for each two starts, each unit's two.
   */
  layer(x: Vector, starts: Vector, weights: Vector, scales: Vector, biases: Vector, floor: number): Vector;
  /** The same for the one column x, with the units in groups of 24. */
  dense(x: Vector, weights: Vector, scales: Vector, biases: Vector, floor: number): Vector;
  /** A gated recurrent unit's next state. The other two hold the parts of the reset gate, the update gate and the candidate. */
  gatedUpdate(fromInput: Vector, fromState: Vector, state: Vector): Vector;
  /**
   * `count` outputs of a filter bank whose rows have `tapCount` taps (a multiple of 8). Output i stands at position
   * (phase + i × step) / unit: the whole part selects the first sample, and the fraction the row.
   */
  polyphase(
    x: Vector,
    bank: Vector,
    tapCount: number,
    phase: number,
    step: number,
    unit: number,
    count: number,
  ): Vector;

  /** The spectrum of x, padded with zeros to `size`: a power of two from 32 to 2¹⁸. */
  fft(x: Vector, size: number): Vector;
  inverseFft(spectrum: Vector): Vector;
  /** The unscaled DFT of an even sequence of N points, given and returned as its first N/2 + 1 (a DCT-I). */
  cosineTransform(x: Vector): Vector;
  /** The size/2 + 1 squared magnitudes of a spectrum, or their sum over several that lie end to end. */
  power(spectra: Vector, size: number): Vector;

  /** In each bin, the sum of the entries' squared magnitudes. */
  norms(x: Vector, width: number): Vector;
  /** The same for each column of `size` entries: a row of bins for each. */
  columnNorms(x: Vector, size: number, width: number): Vector;
  /** Multiplies each bin by a real gain. With several rows of `width` gains, each serves an equal share of x. */
  scaleBins(x: Vector, gains: Vector, width: number): Vector;
  /** AᴴB, where both have `inner` rows. */
  adjointProduct(a: Vector, b: Vector, inner: number, width: number): Vector;
  /** XXᴴ, where X has `size` rows. */
  outerProducts(x: Vector, size: number, width: number): Vector;
  /** Factorises a Hermitian matrix after raising its diagonal by a share of itself and by each bin's `loading` (> 0). */
  cholesky(matrix: Vector, size: number, width: number, relativeLoading: number, loading: Vector): Vector;
  /** U⁻ᴴB, from the factor of A = UᴴU. */
  forwardSolve(factor: Vector, right: Vector, size: number, width: number): Vector;
  /** A⁻¹B, from the factor of A. */
  choleskySolve(factor: Vector, right: Vector, size: number, width: number): Vector;

  /** `count` little-endian samples out of loaded bytes, every `stride`th from `first` on, scaled to ±1. */
  fromInt16(bytes: Vector, first: number, stride: number, count: number): Vector;
  fromInt24(bytes: Vector, first: number, stride: number, count: number): Vector;
  fromInt32(bytes: Vector, first: number, stride: number, count: number): Vector;
  /** The same for floats. */
  strided(x: Vector, first: number, stride: number, count: number): Vector;
  /** Scales, rounds and saturates to 16-bit integers, two in each element. */
  toInt16(x: Vector, scale: number): Vector;
}
