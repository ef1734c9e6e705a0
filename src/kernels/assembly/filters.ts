import { allocate, bytes, LANE, length, setLength } from './arena';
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
  const row = bytes(tapCount);
  const phaseStep = step % unit;
  for (let index = 0, from = x, current = phase; index < count; index++) {
    const taps = bank + bytes(<i32>(<f64>current * rowsPerPhase) * tapCount);
    let even = f32x4.splat(0);
    let odd = even;
    let input = from;
    let tap = taps;
    do {
      even = f32x4.add(even, f32x4.mul(v128.load(input), v128.load(tap)));
      odd = f32x4.add(odd, f32x4.mul(v128.load(input, 16), v128.load(tap, 16)));
      input += 2 * LANE;
      tap += 2 * LANE;
    } while (tap !== taps + row);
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

function addProduct(total: v128, factor: v128, x: v128): v128 {
  return f32x4.add(total, f32x4.mul(factor, x));
}

function storeAbove(floor: v128, to: usize, front: v128, back: v128): void {
  v128.store(to, f32x4.pmax(front, floor));
  v128.store(to, f32x4.pmax(back, floor), 16);
}

/** Four units and eight columns at a time, which fills the registers. Units past the last are worked out and dropped. */
export function layer(x: usize, starts: usize, weights: usize, count: i32, floor: f32): usize {
  const inputCount = length(starts);
  const unitCount = length(weights) / (inputCount + 1);
  const sources = allocate(inputCount);
  const sourcesEnd = sources + bytes(inputCount);
  for (let at: usize = 0; at < bytes(inputCount); at += LANE) {
    const offsets = i32x4.shl(i32x4.trunc_sat_f32x4_s(v128.load(starts + at)), 2);
    v128.store(sources + at, i32x4.add(offsets, i32x4.splat(<i32>x)));
  }
  const out = allocate(((unitCount + 3) & ~3) * count);
  setLength(out, unitCount * count);
  const row = bytes(count);
  const step = bytes(unitCount);
  for (let unit = 0; unit < unitCount; unit += 4) {
    const biases = weights + bytes(inputCount * unitCount + unit);
    for (let at: usize = 0; at < row; at += 2 * LANE) {
      let frontA = v128.load32_splat(biases);
      let frontB = v128.load32_splat(biases, 4);
      let frontC = v128.load32_splat(biases, 8);
      let frontD = v128.load32_splat(biases, 12);
      let backA = frontA;
      let backB = frontB;
      let backC = frontC;
      let backD = frontD;
      let source = sources;
      let weight = weights + bytes(unit);
      do {
        const from = load<usize>(source) + at;
        const front = v128.load(from);
        const back = v128.load(from, 16);
        let factor = v128.load32_splat(weight);
        frontA = inline.always(addProduct(frontA, factor, front));
        backA = inline.always(addProduct(backA, factor, back));
        factor = v128.load32_splat(weight, 4);
        frontB = inline.always(addProduct(frontB, factor, front));
        backB = inline.always(addProduct(backB, factor, back));
        factor = v128.load32_splat(weight, 8);
        frontC = inline.always(addProduct(frontC, factor, front));
        backC = inline.always(addProduct(backC, factor, back));
        factor = v128.load32_splat(weight, 12);
        frontD = inline.always(addProduct(frontD, factor, front));
        backD = inline.always(addProduct(backD, factor, back));
        source += 4;
        weight += step;
      } while (source < sourcesEnd);
      const to = out + bytes(unit * count) + at;
      inline.always(storeAbove(f32x4.splat(floor), to, frontA, backA));
      inline.always(storeAbove(f32x4.splat(floor), to + row, frontB, backB));
      inline.always(storeAbove(f32x4.splat(floor), to + 2 * row, frontC, backC));
      inline.always(storeAbove(f32x4.splat(floor), to + 3 * row, frontD, backD));
    }
  }
  return out;
}
