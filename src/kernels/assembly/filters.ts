import { allocate, bytes, LANE, length } from './arena';
import { sumLanes } from './lanes';

/** out[i] = Σ weights[k] × x[i + k × step], sixteen outputs at a time so that each weight is loaded seldom. */
function weightedRows(out: usize, count: i32, x: usize, step: usize, weights: usize, weightCount: i32): void {
  const weightsEnd = weights + bytes(weightCount);
  let at: usize = 0;
  for (; at + 4 * LANE <= bytes(count); at += 4 * LANE) {
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let weight = weights, from = x + at; weight < weightsEnd; weight += 4, from += step) {
      const factor = v128.load32_splat(weight);
      a = f32x4.add(a, f32x4.mul(factor, v128.load(from)));
      b = f32x4.add(b, f32x4.mul(factor, v128.load(from, 16)));
      c = f32x4.add(c, f32x4.mul(factor, v128.load(from, 32)));
      d = f32x4.add(d, f32x4.mul(factor, v128.load(from, 48)));
    }
    v128.store(out + at, a);
    v128.store(out + at, b, 16);
    v128.store(out + at, c, 32);
    v128.store(out + at, d, 48);
  }
  for (; at < bytes(count); at += LANE) {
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

export function matrixProduct(left: usize, right: usize, inner: i32): usize {
  const rows = length(left) / inner;
  const width = length(right) / inner;
  const out = allocate(rows * width);
  for (let row = 0; row < rows; row++) {
    weightedRows(out + bytes(row * width), width, right, bytes(width), left + bytes(row * inner), inner);
  }
  return out;
}

export function polyphase(x: usize, bank: usize, tapCount: i32, phase: i32, step: i32, unit: i32, count: i32): usize {
  const out = allocate(count);
  const rowsPerPhase = <f64>(length(bank) / tapCount) / <f64>unit;
  const wholeStep = bytes(step / unit);
  const phaseStep = step % unit;
  for (let index = 0, from = x, current = phase; index < count; index++) {
    const taps = bank + bytes(<i32>(<f64>current * rowsPerPhase) * tapCount);
    let even = f32x4.splat(0);
    let odd = even;
    for (let at: usize = 0; at < bytes(tapCount); at += 2 * LANE) {
      even = f32x4.add(even, f32x4.mul(v128.load(from + at), v128.load(taps + at)));
      odd = f32x4.add(odd, f32x4.mul(v128.load(from + at, 16), v128.load(taps + at, 16)));
    }
    store<f32>(out + bytes(index), sumLanes(f32x4.add(even, odd)));
    from += wholeStep;
    current += phaseStep;
    if (current >= unit) {
      current -= unit;
      from += 4;
    }
  }
  return out;
}
