import { allocate, bytes, LANE, length, release, setLength } from './arena';

/** Two neighbours from each of two addresses. */
function loadPairs(addresses: usize): v128 {
  return v128.load64_lane(load<usize>(addresses, 4), v128.load64_zero(load<usize>(addresses)), 1);
}

/** The addresses are worked out first and read back, which is quicker than taking them out of their lanes. */
export function interpolate(x: usize, positions: usize): usize {
  const out = allocate(length(positions));
  const addresses = allocate(length(positions));
  const end = bytes(length(positions));
  const highest = f32x4.splat(<f32>(length(x) - 1));
  const lastPair = f32x4.splat(<f32>(length(x) - 2));
  // Added to a whole number, 2^23 leaves it in the low bits.
  const shifter = f32x4.splat(8388608);
  let at: usize = 0;
  do {
    // A position that is not a number becomes 0.
    const position = f32x4.pmin(highest, f32x4.pmax(f32x4.splat(0), v128.load(positions + at)));
    const index = f32x4.pmin(f32x4.floor(position), lastPair);
    v128.store(
      addresses + at,
      i32x4.add(i32x4.splat(<i32>x), i32x4.shl(i32x4.sub(f32x4.add(index, shifter), shifter), 2)),
    );
    v128.store(out + at, f32x4.sub(position, index));
    at += LANE;
  } while (at < end);
  for (at = 0; at < end; at += LANE) {
    const front = inline.always(loadPairs(addresses + at));
    const back = inline.always(loadPairs(addresses + at + 8));
    const below = f32x4.shuffle(front, back, 0, 2, 4, 6);
    const rise = f32x4.sub(f32x4.shuffle(front, back, 1, 3, 5, 7), below);
    v128.store(out + at, f32x4.add(below, f32x4.mul(rise, v128.load(out + at))));
  }
  release(addresses);
  return out;
}

/** Each line is written in whole lanes, and the next overwrites what it wrote too many. */
export function polyline(knots: usize, values: usize, start: i32, count: i32): usize {
  const out = allocate(count + 4);
  setLength(out, count);
  const lineCount = length(knots) - 1;
  const slopes = allocate(lineCount);
  const offsets = allocate(lineCount);
  const ends = allocate(lineCount);
  for (let at: usize = 0, from = values + bytes(start); at < bytes(lineCount); at += LANE, from += LANE) {
    const left = v128.load(knots + at);
    const right = v128.load(knots + at, 4);
    const slope = f32x4.div(f32x4.sub(v128.load(from, 4), v128.load(from)), f32x4.sub(right, left));
    v128.store(slopes + at, slope);
    v128.store(offsets + at, f32x4.sub(v128.load(from), f32x4.mul(slope, left)));
    v128.store(ends + at, i32x4.min_s(i32x4.trunc_sat_f32x4_s(f32x4.ceil(right)), i32x4.splat(count)));
  }
  store<i32>(ends + bytes(lineCount - 1), count);
  let index = 0;
  let line: usize = 0;
  do {
    const end = load<i32>(ends + line);
    const slope = v128.load32_splat(slopes + line);
    const offset = v128.load32_splat(offsets + line);
    let indices = f32x4.convert_i32x4_s(i32x4.add(i32x4.splat(index), i32x4(0, 1, 2, 3)));
    do {
      v128.store(out + bytes(index), f32x4.add(offset, f32x4.mul(slope, indices)));
      indices = f32x4.add(indices, f32x4.splat(4));
      index += 4;
    } while (index < end);
    index = end;
    line += 4;
  } while (index < count);
  release(slopes);
  return out;
}
