import { bytes, LANE, length } from './arena';
import { sumLanes } from './lanes';

/** The last, partly filled lane of x, with `filler` in place of the padding. */
function tail(x: usize, filler: f32): v128 {
  const inside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(length(x) & 3));
  return v128.bitselect(v128.load(x + wholeLanes(x)), f32x4.splat(filler), inside);
}

function wholeLanes(x: usize): usize {
  return bytes(length(x) & ~3);
}

export function sum(x: usize): f32 {
  let total = tail(x, 0);
  for (let at: usize = 0, end = wholeLanes(x); at < end; at += LANE) total = f32x4.add(total, v128.load(x + at));
  return sumLanes(total);
}

export function dot(x: usize, y: usize): f32 {
  let total = f32x4.mul(tail(x, 0), tail(y, 0));
  for (let at: usize = 0, end = wholeLanes(x); at < end; at += LANE) {
    total = f32x4.add(total, f32x4.mul(v128.load(x + at), v128.load(y + at)));
  }
  return sumLanes(total);
}

export function maximum(x: usize): f32 {
  let best = tail(x, -Infinity);
  for (let at: usize = 0, end = wholeLanes(x); at < end; at += LANE) best = f32x4.pmax(best, v128.load(x + at));
  best = f32x4.pmax(best, f32x4.shuffle(best, best, 2, 3, 0, 1));
  return Mathf.max(f32x4.extract_lane(best, 0), f32x4.extract_lane(best, 1));
}

export function argmax(x: usize): i32 {
  const best = f32x4.splat(maximum(x));
  for (let index = 0; index < length(x); index += 4) {
    const matches = i32x4.bitmask(f32x4.eq(v128.load(x + bytes(index)), best));
    if (matches) return min(index + ctz(matches), length(x) - 1);
  }
  return 0;
}
