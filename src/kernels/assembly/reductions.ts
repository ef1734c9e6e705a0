import { addressesOf, allocate, bytes, LANE, length } from './arena';
import { sumLanes } from './lanes';
import { slice } from './layout';

/** The last, partly filled lane of x, with `filler` in place of the padding. */
function tail(x: usize, count: i32, filler: f32): v128 {
  const inside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count & 3));
  return v128.bitselect(v128.load(x + wholeLanes(count)), f32x4.splat(filler), inside);
}

function wholeLanes(count: i32): usize {
  return bytes(count & ~3);
}

function term(x: usize, y: usize, isProduct: bool): v128 {
  return isProduct ? f32x4.mul(v128.load(x), v128.load(y)) : v128.load(x);
}

/** Four lanes at a time, so that an addition seldom waits for the one before. */
function total(x: usize, y: usize, count: i32, isProduct: bool): f32 {
  let sums = isProduct ? f32x4.mul(tail(x, count, 0), tail(y, count, 0)) : tail(x, count, 0);
  const end = wholeLanes(count);
  let at: usize = 0;
  for (; at + 4 * LANE <= end; at += 4 * LANE) {
    const xs = x + at;
    const ys = y + at;
    const front = f32x4.add(inline.always(term(xs, ys, isProduct)), inline.always(term(xs + 16, ys + 16, isProduct)));
    const back = f32x4.add(
      inline.always(term(xs + 32, ys + 32, isProduct)),
      inline.always(term(xs + 48, ys + 48, isProduct)),
    );
    sums = f32x4.add(sums, f32x4.add(front, back));
  }
  for (; at < end; at += LANE) sums = f32x4.add(sums, inline.always(term(x + at, y + at, isProduct)));
  return sumLanes(sums);
}

export function sum(x: usize): f32 {
  return inline.always(total(x, x, length(x), false));
}

export function sumRange(x: usize, start: i32, count: i32): f32 {
  const from = start >= 0 && start + count <= length(x) ? x + bytes(start) : slice(x, start, count);
  return inline.always(total(from, from, count, false));
}

export function sumsBetween(x: usize, edges: usize): usize {
  const addresses = addressesOf(x, edges, 2);
  const out = allocate(length(edges) - 1);
  const laneBytes = i32x4(0, 4, 8, 12);
  let at: usize = 0;
  do {
    const end = load<usize>(addresses + at, 4);
    let sums = f32x4.splat(0);
    let from = load<usize>(addresses + at);
    for (; from + LANE < end; from += LANE) sums = f32x4.add(sums, v128.load(from));
    const isInside = i32x4.gt_s(i32x4.splat(<i32>(end - from)), laneBytes);
    store<f32>(out + at, sumLanes(f32x4.add(sums, v128.and(v128.load(from), isInside))));
    at += 4;
  } while (at < bytes(length(out)));
  return out;
}

export function dot(x: usize, y: usize): f32 {
  return inline.always(total(x, y, length(x), true));
}

export function maximum(x: usize): f32 {
  let best = tail(x, length(x), -Infinity);
  const end = x + wholeLanes(length(x));
  let at = x;
  for (; at + 4 * LANE <= end; at += 4 * LANE) {
    const front = f32x4.pmax(v128.load(at), v128.load(at, 16));
    best = f32x4.pmax(best, f32x4.pmax(front, f32x4.pmax(v128.load(at, 32), v128.load(at, 48))));
  }
  for (; at < end; at += LANE) best = f32x4.pmax(best, v128.load(at));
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
