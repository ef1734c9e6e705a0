import { allocate, bytes, LANE, length } from './arena';
import { constant, hornerStep } from './lanes';

enum Operation {
  Add,
  Subtract,
  Multiply,
  Divide,
  Minimum,
  Maximum,
  Greater,
  Mix,
  Affine,
  Clamp,
  Absolute,
  SquareRoot,
  Logarithm,
  Exponential,
  Logistic,
}

const LN2: f32 = <f32>Math.LN2;
/** Adding 1.5 × 2^23 rounds to an integer and leaves that in the low bits. */
const ROUNDER: f32 = 12582912;
const LOGARITHM = memory.data<f32>([<f32>Math.SQRT1_2, 1, LN2, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2]);
const EXPONENTIAL = memory.data<f32>([ROUNDER, 1 / LN2, LN2, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1]);

/** Splits x into 2^e × m with m near 1, then sums the series of 2 artanh((m − 1) / (m + 1)). */
function logarithm(x: v128): v128 {
  const exponent = i32x4.shr_s(i32x4.sub(x, constant(LOGARITHM, 0)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const one = constant(LOGARITHM, 1);
  const ratio = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one));
  const square = f32x4.mul(ratio, ratio);
  let series = hornerStep(square, constant(LOGARITHM, 3), LOGARITHM, 4);
  series = hornerStep(square, hornerStep(square, series, LOGARITHM, 5), LOGARITHM, 6);
  return f32x4.add(f32x4.mul(ratio, series), f32x4.mul(f32x4.convert_i32x4_s(exponent), constant(LOGARITHM, 2)));
}

/** Splits x into n ln 2 + r and sums the series of exp(r), for x held between two limits. */
function exponential(x: v128, low: v128, high: v128): v128 {
  const limited = f32x4.pmin(f32x4.pmax(x, low), high);
  const shifted = hornerStep(limited, constant(EXPONENTIAL, 1), EXPONENTIAL, 0);
  const rest = f32x4.sub(limited, f32x4.mul(f32x4.sub(shifted, constant(EXPONENTIAL, 0)), constant(EXPONENTIAL, 2)));
  let series = hornerStep(rest, constant(EXPONENTIAL, 3), EXPONENTIAL, 4);
  series = hornerStep(rest, hornerStep(rest, series, EXPONENTIAL, 5), EXPONENTIAL, 6);
  series = hornerStep(rest, hornerStep(rest, series, EXPONENTIAL, 7), EXPONENTIAL, 7);
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

function apply(operation: Operation, x: v128, y: v128, first: v128, second: v128): v128 {
  if (operation === Operation.Add) return f32x4.add(x, y);
  if (operation === Operation.Subtract) return f32x4.sub(x, y);
  if (operation === Operation.Multiply) return f32x4.mul(x, y);
  if (operation === Operation.Divide) return f32x4.div(x, y);
  if (operation === Operation.Minimum) return f32x4.pmin(x, y);
  if (operation === Operation.Maximum) return f32x4.pmax(x, y);
  if (operation === Operation.Greater) return v128.and(f32x4.gt(x, y), f32x4.splat(1));
  if (operation === Operation.Mix) return f32x4.add(f32x4.mul(x, first), f32x4.mul(y, second));
  if (operation === Operation.Affine) return f32x4.add(f32x4.mul(x, first), second);
  if (operation === Operation.Clamp) return f32x4.pmin(f32x4.pmax(x, first), second);
  if (operation === Operation.Absolute) return f32x4.abs(x);
  if (operation === Operation.SquareRoot) return f32x4.sqrt(x);
  if (operation === Operation.Logarithm) return inline.always(logarithm(f32x4.add(f32x4.mul(x, first), second)));
  const power = inline.always(exponential(x, first, second));
  return operation === Operation.Exponential ? power : f32x4.div(power, f32x4.add(power, constant(EXPONENTIAL, 7)));
}

/** Inlined into each kernel, where the constant operation leaves one branch of `apply`. */
function map(operation: Operation, x: usize, y: usize, first: f32 = 0, second: f32 = 0): usize {
  const out = allocate(length(x));
  const end = bytes(length(x));
  const firsts = f32x4.splat(first);
  const seconds = f32x4.splat(second);
  let at: usize = 0;
  // The cheap operations spend most of their time on addresses, which fixed offsets save.
  for (; operation < Operation.SquareRoot && at + 4 * LANE <= end; at += 4 * LANE) {
    const to = out + at;
    const xs = x + at;
    const ys = y + at;
    v128.store(to, inline.always(apply(operation, v128.load(xs), v128.load(ys), firsts, seconds)));
    v128.store(to, inline.always(apply(operation, v128.load(xs, 16), v128.load(ys, 16), firsts, seconds)), 16);
    v128.store(to, inline.always(apply(operation, v128.load(xs, 32), v128.load(ys, 32), firsts, seconds)), 32);
    v128.store(to, inline.always(apply(operation, v128.load(xs, 48), v128.load(ys, 48), firsts, seconds)), 48);
  }
  if (at >= end) return out;
  do {
    v128.store(out + at, inline.always(apply(operation, v128.load(x + at), v128.load(y + at), firsts, seconds)));
    at += LANE;
  } while (at < end);
  return out;
}

export function fill(count: i32, value: f32): usize {
  const out = allocate(count);
  const values = f32x4.splat(value);
  for (let at: usize = 0; at < bytes(count); at += LANE) v128.store(out + at, values);
  return out;
}

export function add(x: usize, y: usize): usize {
  return inline.always(map(Operation.Add, x, y));
}

export function sub(x: usize, y: usize): usize {
  return inline.always(map(Operation.Subtract, x, y));
}

export function mul(x: usize, y: usize): usize {
  return inline.always(map(Operation.Multiply, x, y));
}

export function div(x: usize, y: usize): usize {
  return inline.always(map(Operation.Divide, x, y));
}

export function min(x: usize, y: usize): usize {
  return inline.always(map(Operation.Minimum, x, y));
}

export function max(x: usize, y: usize): usize {
  return inline.always(map(Operation.Maximum, x, y));
}

export function greater(x: usize, y: usize): usize {
  return inline.always(map(Operation.Greater, x, y));
}

export function abs(x: usize): usize {
  return inline.always(map(Operation.Absolute, x, x));
}

export function sqrt(x: usize): usize {
  return inline.always(map(Operation.SquareRoot, x, x));
}

export function log(x: usize): usize {
  return logAffine(x, 1, 0);
}

export function logAffine(x: usize, factor: f32, offset: f32): usize {
  return inline.always(map(Operation.Logarithm, x, x, factor, offset));
}

export function exp(x: usize): usize {
  return expWithin(x, -87, 87);
}

export function expWithin(x: usize, low: f32, high: f32): usize {
  return inline.always(map(Operation.Exponential, x, x, low, high));
}

export function logistic(x: usize, limit: f32): usize {
  return inline.always(map(Operation.Logistic, x, x, -limit, limit));
}

export function mix(x: usize, xWeight: f32, y: usize, yWeight: f32): usize {
  return inline.always(map(Operation.Mix, x, y, xWeight, yWeight));
}

export function multiplyAdd(x: usize, y: usize, z: usize): usize {
  const out = allocate(length(x));
  for (let at: usize = 0, end = bytes(length(x)); at < end; at += LANE) {
    v128.store(out + at, f32x4.add(f32x4.mul(v128.load(x + at), v128.load(y + at)), v128.load(z + at)));
  }
  return out;
}

export function affine(x: usize, factor: f32, offset: f32): usize {
  return inline.always(map(Operation.Affine, x, x, factor, offset));
}

export function clamp(x: usize, low: f32, high: f32): usize {
  return inline.always(map(Operation.Clamp, x, x, low, high));
}
