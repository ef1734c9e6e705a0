import { allocate, bytes, LANE, length } from './arena';

function gather(from: usize, step: usize): v128 {
  const pair = v128.load32_lane(from + step, v128.load32_zero(from), 1);
  return v128.load32_lane(from + 3 * step, v128.load32_lane(from + 2 * step, pair, 2), 3);
}

/** Reads every `stride`th sample of `sampleBytes` each. Integers move to the top of their lane, so one scale fits all. */
function decode(x: usize, first: i32, stride: i32, count: i32, sampleBytes: i32, isFloat: bool): usize {
  const out = allocate(count);
  const step = <usize>(stride * sampleBytes);
  const fullScale = f32x4.splat(1.0 / 2147483648);
  // The last lane reads up to three frames past the input, so there must be memory there.
  allocate(stride * sampleBytes);
  let from = x + first * sampleBytes;
  let at: usize = 0;
  do {
    const raw = inline.always(gather(from, step));
    v128.store(
      out + at,
      isFloat ? raw : f32x4.mul(f32x4.convert_i32x4_s(i32x4.shl(raw, 32 - 8 * sampleBytes)), fullScale),
    );
    from += 4 * step;
    at += LANE;
  } while (at < bytes(count));
  return out;
}

export function fromInt16(x: usize, first: i32, stride: i32, count: i32): usize {
  return inline.always(decode(x, first, stride, count, 2, false));
}

export function fromInt24(x: usize, first: i32, stride: i32, count: i32): usize {
  return inline.always(decode(x, first, stride, count, 3, false));
}

export function fromInt32(x: usize, first: i32, stride: i32, count: i32): usize {
  return inline.always(decode(x, first, stride, count, 4, false));
}

export function strided(x: usize, first: i32, stride: i32, count: i32): usize {
  return inline.always(decode(x, first, stride, count, 4, true));
}

/** Adding 1.5 × 2^23 rounds to an integer and leaves it in the low bits. */
function rounded(x: v128, scale: f32): v128 {
  const rounder = f32x4.splat(12582912);
  const limited = f32x4.pmin(f32x4.pmax(f32x4.mul(x, f32x4.splat(scale)), f32x4.splat(-65536)), f32x4.splat(65536));
  return i32x4.sub(f32x4.add(limited, rounder), rounder);
}

export function toInt16(x: usize, scale: f32): usize {
  const out = allocate((length(x) + 1) >> 1);
  const end = bytes(length(x));
  let at: usize = 0;
  do {
    const front = inline.always(rounded(v128.load(x + at), scale));
    const back = inline.always(rounded(v128.load(x + at, 16), scale));
    v128.store(out + (at >> 1), i16x8.narrow_i32x4_s(front, back));
    at += 2 * LANE;
  } while (at < end);
  return out;
}
