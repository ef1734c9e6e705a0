import { allocate, bytes, LANE, length } from './arena';
import { extend } from './layout';

/** out[i] = Σ weights[k] × x[i + k × step], 24 outputs at a time so that each weight is loaded seldom. */
function weightedRows(out: usize, count: i32, x: usize, step: usize, weights: usize, weightCount: i32): void {
  const weightsEnd = weights + bytes(weightCount);
  const end = bytes((count + 3) & ~3);
  let at: usize = 0;
  for (; end >= 6 * LANE && at < end; at += 6 * LANE) {
    // The last ones overlap those before, which is quicker than a few on their own.
    at = min(at, end - 6 * LANE);
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    let f = a;
    for (let weight = weights, from = x + at; weight < weightsEnd; weight += 4, from += step) {
      const factor = v128.load32_splat(weight);
      a = f32x4.add(a, f32x4.mul(factor, v128.load(from)));
      b = f32x4.add(b, f32x4.mul(factor, v128.load(from, 16)));
      c = f32x4.add(c, f32x4.mul(factor, v128.load(from, 32)));
      d = f32x4.add(d, f32x4.mul(factor, v128.load(from, 48)));
      e = f32x4.add(e, f32x4.mul(factor, v128.load(from, 64)));
      f = f32x4.add(f, f32x4.mul(factor, v128.load(from, 80)));
    }
    v128.store(out + at, a);
    v128.store(out + at, b, 16);
    v128.store(out + at, c, 32);
    v128.store(out + at, d, 48);
    v128.store(out + at, e, 64);
    v128.store(out + at, f, 80);
  }
  for (; at < end; at += LANE) {
    let total = f32x4.splat(0);
    for (let weight = weights, from = x + at; weight < weightsEnd; weight += 4, from += step) {
      total = f32x4.add(total, f32x4.mul(v128.load32_splat(weight), v128.load(from)));
    }
    v128.store(out + at, total);
  }
}

export function convolve(x: usize, taps: usize): usize {
  const count = length(x) - length(taps) + 1;
  const out = allocate(count);
  weightedRows(out, count, x, 4, taps, length(taps));
  return out;
}

export function smooth(x: usize, taps: usize): usize {
  return convolve(extend(x, length(taps) >> 1), taps);
}

export function matrixProduct(left: usize, right: usize, inner: i32): usize {
  const rows = length(left) / inner;
  const width = length(right) / inner;
  const out = allocate(rows * width);
  for (let row = 0; row < rows; row++) {
    weightedRows(out + bytes(row * width), width, right, bytes(width), left + bytes(row * inner), inner);
  }
  return out;
}
