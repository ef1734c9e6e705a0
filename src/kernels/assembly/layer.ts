// A network's layers. The inputs are rounded to 16 bits, which multiply twice as fast as floats, and in pairs.
import { allocate, bytes, LANE, length, release } from './arena';
import { constant, hornerStep } from './lanes';
import { toInt16 } from './pcm';

const FULL_SCALE: f32 = 32000;

/** What brings the largest of x to full scale. */
function fullScaleOf(x: usize): f32 {
  let peaks = f32x4.splat(1e-6);
  let others = peaks;
  let at: usize = 0;
  for (; at + 2 * LANE <= bytes(length(x)); at += 2 * LANE) {
    peaks = f32x4.pmax(peaks, f32x4.abs(v128.load(x + at)));
    others = f32x4.pmax(others, f32x4.abs(v128.load(x + at, 16)));
  }
  peaks = f32x4.pmax(peaks, others);
  peaks = f32x4.pmax(peaks, f32x4.shuffle(peaks, peaks, 2, 3, 0, 1));
  let peak = max(f32x4.extract_lane(peaks, 0), f32x4.extract_lane(peaks, 1));
  for (; at < bytes(length(x)); at += 4) peak = max(peak, abs(load<f32>(x + at)));
  return FULL_SCALE / peak;
}

/** For each eight columns, each two rows side by side. */
function pairedRows(x: usize, starts: usize, count: i32, scale: f32): usize {
  const pairBytes = bytes(length(starts)) * 4;
  const out = allocate((length(starts) >> 1) * count);
  const scales = f32x4.splat(scale);
  const rounder = f32x4.splat(12582912);
  for (let row: usize = 0; row < bytes(length(starts)); row += 8) {
    const upper = x + bytes(<i32>load<f32>(starts + row));
    const lower = x + bytes(<i32>load<f32>(starts + row, 4));
    for (let at: usize = 0, to = out + 4 * row; at < bytes(count); at += 2 * LANE, to += pairBytes) {
      v128.store(to, inline.always(paired(v128.load(upper + at), v128.load(lower + at), scales, rounder)));
      v128.store(to, inline.always(paired(v128.load(upper + at, 16), v128.load(lower + at, 16), scales, rounder)), 16);
    }
  }
  return out;
}

/** Adding 1.5 × 2^23 rounds to an integer and leaves it in the low bits. */
function paired(upper: v128, lower: v128, scales: v128, rounder: v128): v128 {
  const first = f32x4.add(f32x4.mul(upper, scales), rounder);
  const second = f32x4.add(f32x4.mul(lower, scales), rounder);
  return v128.or(i32x4.shr_u(i32x4.shl(first, 16), 16), i32x4.shl(second, 16));
}

function addProducts(total: v128, left: v128, right: v128): v128 {
  return i32x4.add(total, i32x4.dot_i16x8_s(left, right));
}

function finish(out: usize, biases: usize, at: usize, total: v128, scales: v128, floor: v128): void {
  v128.store(
    out + at,
    f32x4.pmax(f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(total), scales), v128.load(biases + at)), floor),
  );
}

/** Four units and eight columns at a time, which fills the registers. */
export function layer(x: usize, starts: usize, weights: usize, scales: usize, biases: usize, floor: f32): usize {
  const count = length(biases) / length(scales);
  const out = allocate(length(biases));
  const scale = fullScaleOf(x);
  const inputs = pairedRows(x, starts, count, scale);
  const tileBytes = bytes(length(starts)) * 2;
  const row = bytes(count);
  const floors = f32x4.splat(floor);
  const unscale = f32x4.splat(1 / scale);
  for (let unit = 0, tile = weights; unit < length(scales); unit += 4, tile += tileBytes) {
    const factors = f32x4.mul(v128.load(scales + bytes(unit)), unscale);
    for (let column: usize = 0, from = inputs; column < row; column += 2 * LANE) {
      let frontA = i32x4.splat(0);
      let frontB = frontA;
      let frontC = frontA;
      let frontD = frontA;
      let backA = frontA;
      let backB = frontA;
      let backC = frontA;
      let backD = frontA;
      let weight = tile;
      do {
        const front = v128.load(from);
        const back = v128.load(from, 16);
        let pair = v128.load32_splat(weight);
        frontA = inline.always(addProducts(frontA, pair, front));
        backA = inline.always(addProducts(backA, pair, back));
        pair = v128.load32_splat(weight, 4);
        frontB = inline.always(addProducts(frontB, pair, front));
        backB = inline.always(addProducts(backB, pair, back));
        pair = v128.load32_splat(weight, 8);
        frontC = inline.always(addProducts(frontC, pair, front));
        backC = inline.always(addProducts(backC, pair, back));
        pair = v128.load32_splat(weight, 12);
        frontD = inline.always(addProducts(frontD, pair, front));
        backD = inline.always(addProducts(backD, pair, back));
        from += 2 * LANE;
        weight += LANE;
      } while (weight < tile + tileBytes);
      const at = <usize>unit * row + column;
      let factor = f32x4.shuffle(factors, factors, 0, 0, 0, 0);
      inline.always(finish(out, biases, at, frontA, factor, floors));
      inline.always(finish(out, biases, at + LANE, backA, factor, floors));
      factor = f32x4.shuffle(factors, factors, 1, 1, 1, 1);
      inline.always(finish(out, biases, at + row, frontB, factor, floors));
      inline.always(finish(out, biases, at + row + LANE, backB, factor, floors));
      factor = f32x4.shuffle(factors, factors, 2, 2, 2, 2);
      inline.always(finish(out, biases, at + 2 * row, frontC, factor, floors));
      inline.always(finish(out, biases, at + 2 * row + LANE, backC, factor, floors));
      factor = f32x4.shuffle(factors, factors, 3, 3, 3, 3);
      inline.always(finish(out, biases, at + 3 * row, frontD, factor, floors));
      inline.always(finish(out, biases, at + 3 * row + LANE, backD, factor, floors));
    }
  }
  release(inputs);
  return out;
}

/** Twenty-four units at a time. */
export function dense(x: usize, weights: usize, scales: usize, biases: usize, floor: f32): usize {
  const out = allocate(length(scales));
  const scale = fullScaleOf(x);
  const inputs = toInt16(x, scale);
  const inputsEnd = inputs + bytes(length(inputs));
  const floors = f32x4.splat(floor);
  const unscale = f32x4.splat(1 / scale);
  for (let at: usize = 0, weight = weights; at < bytes(length(scales)); at += 6 * LANE) {
    let a = i32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    let f = a;
    let from = inputs;
    do {
      const pair = v128.load32_splat(from);
      a = inline.always(addProducts(a, pair, v128.load(weight)));
      b = inline.always(addProducts(b, pair, v128.load(weight, 16)));
      c = inline.always(addProducts(c, pair, v128.load(weight, 32)));
      d = inline.always(addProducts(d, pair, v128.load(weight, 48)));
      e = inline.always(addProducts(e, pair, v128.load(weight, 64)));
      f = inline.always(addProducts(f, pair, v128.load(weight, 80)));
      weight += 6 * LANE;
      from += 4;
    } while (from < inputsEnd);
    inline.always(finish(out, biases, at, a, f32x4.mul(v128.load(scales + at), unscale), floors));
    inline.always(finish(out, biases, at + 16, b, f32x4.mul(v128.load(scales + at, 16), unscale), floors));
    inline.always(finish(out, biases, at + 32, c, f32x4.mul(v128.load(scales + at, 32), unscale), floors));
    inline.always(finish(out, biases, at + 48, d, f32x4.mul(v128.load(scales + at, 48), unscale), floors));
    inline.always(finish(out, biases, at + 64, e, f32x4.mul(v128.load(scales + at, 64), unscale), floors));
    inline.always(finish(out, biases, at + 80, f, f32x4.mul(v128.load(scales + at, 80), unscale), floors));
  }
  release(inputs);
  return out;
}

/** The bounds and coefficients of a Padé approximant of tanh, which is good to 1e-4 up to where it reaches 1. */
const TANH = memory.data<f32>([-4.97, 4.97, 378, 17325, 135135, 28, 3150, 62370, 0.5]);

function tanh(x: v128): v128 {
  const held = f32x4.pmin(f32x4.pmax(x, constant(TANH, 0)), constant(TANH, 1));
  const square = f32x4.mul(held, held);
  const above = hornerStep(square, hornerStep(square, f32x4.add(square, constant(TANH, 2)), TANH, 3), TANH, 4);
  const below = hornerStep(
    square,
    hornerStep(square, hornerStep(square, constant(TANH, 5), TANH, 6), TANH, 7),
    TANH,
    4,
  );
  return f32x4.div(f32x4.mul(held, above), below);
}

function sigmoid(x: v128): v128 {
  return hornerStep(inline.always(tanh(f32x4.mul(x, constant(TANH, 8)))), constant(TANH, 8), TANH, 8);
}

export function gatedUpdate(fromInput: usize, fromState: usize, state: usize): usize {
  const out = allocate(length(state));
  const gates = allocate(2 * length(state));
  const part = bytes(length(state));
  let at: usize = 0;
  do {
    v128.store(gates + at, inline.always(sigmoid(f32x4.add(v128.load(fromInput + at), v128.load(fromState + at)))));
    at += LANE;
  } while (at < 2 * part);
  at = 0;
  do {
    const recalled = f32x4.mul(v128.load(gates + at), v128.load(fromState + 2 * part + at));
    const candidate = inline.always(tanh(f32x4.add(v128.load(fromInput + 2 * part + at), recalled)));
    const kept = f32x4.mul(v128.load(gates + part + at), f32x4.sub(v128.load(state + at), candidate));
    v128.store(out + at, f32x4.add(candidate, kept));
    at += LANE;
  } while (at < part);
  release(gates);
  return out;
}
