// A real transform of N points is a complex one of N/2 points (Stockham, radix 4, real and imaginary parts apart).
import { allocate, bytes, LANE, length, setLength, TABLES_START } from './arena';
import { differenceOfProducts, reverseLanes, sumOfProducts } from './lanes';
import { copy, slice } from './layout';

function tabulate(table: usize, count: i32, angleStep: f64): void {
  for (let index = 0; index < count; index++) {
    store<f32>(table + bytes(index), <f32>Math.cos(angleStep * index));
    store<f32>(table + bytes(count + index), <f32>Math.sin(angleStep * index));
  }
}

/** Cosines and sines for the butterflies' three rotations, then for untangling the real transform. Made on first use. */
function tablesFor(size: i32): usize {
  const tables = TABLES_START + bytes(2 * size);
  if (load<f32>(tables) === 0) {
    const angle = (-2 * Math.PI) / size;
    for (let turn = 0; turn < 3; turn++) tabulate(tables + bytes((turn * size) / 4), size / 8, 2 * (turn + 1) * angle);
    tabulate(tables + bytes((3 * size) / 4), size / 4 + 4, angle);
  }
  return tables;
}

function storeTransposed(to: usize, a: v128, b: v128, c: v128, d: v128): void {
  const frontAb = f32x4.shuffle(a, b, 0, 4, 1, 5);
  const frontCd = f32x4.shuffle(c, d, 0, 4, 1, 5);
  const backAb = f32x4.shuffle(a, b, 2, 6, 3, 7);
  const backCd = f32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(to, i64x2.shuffle(frontAb, frontCd, 0, 2));
  v128.store(to, i64x2.shuffle(frontAb, frontCd, 1, 3), 16);
  v128.store(to, i64x2.shuffle(backAb, backCd, 0, 2), 32);
  v128.store(to, i64x2.shuffle(backAb, backCd, 1, 3), 48);
}

function storeApart(to: usize, run: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(to, a);
  v128.store(to + run, b);
  v128.store(to + 2 * run, c);
  v128.store(to + 3 * run, d);
}

function twiddle(address: usize, isFirst: bool): v128 {
  return isFirst ? v128.load(address) : v128.load32_splat(address);
}

/** One pass over runs of `run` bytes. In the first, a run is one float, so the lanes hold four different butterflies. */
function radix4Pass(from: usize, to: usize, half: usize, run: usize, tables: usize, isFirst: bool): void {
  const quarter = half >> 2;
  for (let at: usize = 0; at < quarter; at += LANE) {
    const start = isFirst ? at : at & ~(run - 1);
    const re = from + at;
    const im = re + half;
    const evenSumRe = f32x4.add(v128.load(re), v128.load(re + 2 * quarter));
    const evenGapRe = f32x4.sub(v128.load(re), v128.load(re + 2 * quarter));
    const oddSumRe = f32x4.add(v128.load(re + quarter), v128.load(re + 3 * quarter));
    const oddGapRe = f32x4.sub(v128.load(re + quarter), v128.load(re + 3 * quarter));
    const evenSumIm = f32x4.add(v128.load(im), v128.load(im + 2 * quarter));
    const evenGapIm = f32x4.sub(v128.load(im), v128.load(im + 2 * quarter));
    const oddSumIm = f32x4.add(v128.load(im + quarter), v128.load(im + 3 * quarter));
    const oddGapIm = f32x4.sub(v128.load(im + quarter), v128.load(im + 3 * quarter));
    const re0 = f32x4.add(evenSumRe, oddSumRe);
    const im0 = f32x4.add(evenSumIm, oddSumIm);
    const cos1 = twiddle(tables + start, isFirst);
    const sin1 = twiddle(tables + start + quarter, isFirst);
    const re1 = differenceOfProducts(f32x4.add(evenGapRe, oddGapIm), cos1, f32x4.sub(evenGapIm, oddGapRe), sin1);
    const im1 = sumOfProducts(f32x4.add(evenGapRe, oddGapIm), sin1, f32x4.sub(evenGapIm, oddGapRe), cos1);
    const cos2 = twiddle(tables + start + 2 * quarter, isFirst);
    const sin2 = twiddle(tables + start + 3 * quarter, isFirst);
    const re2 = differenceOfProducts(f32x4.sub(evenSumRe, oddSumRe), cos2, f32x4.sub(evenSumIm, oddSumIm), sin2);
    const im2 = sumOfProducts(f32x4.sub(evenSumRe, oddSumRe), sin2, f32x4.sub(evenSumIm, oddSumIm), cos2);
    const cos3 = twiddle(tables + start + 4 * quarter, isFirst);
    const sin3 = twiddle(tables + start + 5 * quarter, isFirst);
    const re3 = differenceOfProducts(f32x4.sub(evenGapRe, oddGapIm), cos3, f32x4.add(evenGapIm, oddGapRe), sin3);
    const im3 = sumOfProducts(f32x4.sub(evenGapRe, oddGapIm), sin3, f32x4.add(evenGapIm, oddGapRe), cos3);
    const target = to + 3 * start + at;
    if (isFirst) {
      inline.always(storeTransposed(target, re0, re1, re2, re3));
      inline.always(storeTransposed(target + half, im0, im1, im2, im3));
    } else {
      inline.always(storeApart(target, run, re0, re1, re2, re3));
      inline.always(storeApart(target + half, run, im0, im1, im2, im3));
    }
  }
}

function radix2Pass(data: usize, count: usize): void {
  for (let at = data; at < data + count; at += LANE) {
    const first = v128.load(at);
    const second = v128.load(at + count);
    v128.store(at, f32x4.add(first, second));
    v128.store(at + count, f32x4.sub(first, second));
  }
}

/** Transforms size/2 complex points, overwriting them, and returns where the result lies. */
function complexFft(data: usize, size: i32): usize {
  const tables = tablesFor(size);
  const half = bytes(size / 2);
  let from = allocate(size);
  let to = data;
  inline.always(radix4Pass(data, from, half, 4, tables, true));
  let run = LANE;
  for (; run * 4 <= half; run *= 4) {
    inline.always(radix4Pass(from, to, half, run, tables, false));
    const written = to;
    to = from;
    from = written;
  }
  if (run < half) {
    radix2Pass(from, run);
    radix2Pass(from + half, run);
  }
  return from;
}

/** The lanes at −at, −at − 1, … of a sequence of `period` bytes, whose element 0 stands for the one at `wrapped`. */
function mirrored(sequence: usize, period: usize, at: usize, wrapped: usize): v128 {
  const lanes = reverseLanes(v128.load(sequence + period - at - 12));
  return at ? lanes : v128.load32_lane(wrapped, lanes, 0);
}

/**
 * Pairs bins k and N/2 − k, which turns the packed transform into the real one's spectrum. With the parts swapped and
 * the turn reversed, the same step leads back.
 */
function untangle(re: usize, im: usize, toRe: usize, toIm: usize, size: i32, factor: f32, isForward: bool): void {
  const half = bytes(size / 2);
  const cosines = tablesFor(size) + bytes((3 * size) / 4);
  const sines = cosines + bytes(size / 4 + 4);
  const scale = f32x4.splat(factor);
  const wrap: usize = isForward ? 0 : half;
  for (let at: usize = 0; at <= half / 2; at += LANE) {
    const lowRe = v128.load(re + at);
    const lowIm = v128.load(im + at);
    const highRe = inline.always(mirrored(re, half, at, re + wrap));
    const highIm = inline.always(mirrored(im, half, at, im + wrap));
    const evenRe = f32x4.add(lowRe, highRe);
    const evenIm = f32x4.sub(lowIm, highIm);
    const oddRe = f32x4.add(lowIm, highIm);
    const oddIm = f32x4.sub(highRe, lowRe);
    const cos = isForward ? v128.load(cosines + at) : f32x4.neg(v128.load(cosines + at));
    const sin = v128.load(sines + at);
    const turnedRe = differenceOfProducts(oddRe, cos, oddIm, sin);
    const turnedIm = sumOfProducts(oddRe, sin, oddIm, cos);
    v128.store(toRe + at, f32x4.mul(scale, f32x4.add(evenRe, turnedRe)));
    v128.store(toIm + at, f32x4.mul(scale, f32x4.add(evenIm, turnedIm)));
    v128.store(toRe + half - at - 12, reverseLanes(f32x4.mul(scale, f32x4.sub(evenRe, turnedRe))));
    v128.store(toIm + half - at - 12, reverseLanes(f32x4.mul(scale, f32x4.sub(turnedIm, evenIm))));
  }
}

export function fft(x: usize, size: i32): usize {
  const samples = length(x) === size ? x : slice(x, 0, size);
  const half = bytes(size / 2);
  const packed = allocate(size);
  for (let at: usize = 0; at < half; at += LANE) {
    const front = v128.load(samples + 2 * at);
    const back = v128.load(samples + 2 * at, 16);
    v128.store(packed + at, f32x4.shuffle(front, back, 0, 2, 4, 6));
    v128.store(packed + half + at, f32x4.shuffle(front, back, 1, 3, 5, 7));
  }
  const result = complexFft(packed, size);
  const re = allocate(size + 8);
  const im = re + half + LANE;
  v128.store(re + half, f32x4.splat(0));
  v128.store(im + half, f32x4.splat(0));
  inline.always(untangle(result, result + half, re, im, size, 0.5, true));
  return re;
}

export function inverseFft(spectrum: usize): usize {
  const size = length(spectrum) - 8;
  const half = bytes(size / 2);
  // Swapping the real and imaginary parts makes the forward transform an inverse one.
  const packed = allocate(size + 4);
  inline.always(untangle(spectrum, spectrum + half + LANE, packed + half, packed, size, 1 / <f32>size, false));
  // The spare bin N/2 of the part stored first has landed on bin 0 of the other.
  store<f32>(packed + half, (load<f32>(spectrum) + load<f32>(spectrum + half)) / <f32>size);
  store<f32>(packed, (load<f32>(spectrum) - load<f32>(spectrum + half)) / <f32>size);
  const result = complexFft(packed, size);
  const out = allocate(size);
  for (let at: usize = 0; at < half; at += LANE) {
    const even = v128.load(result + half + at);
    const odd = v128.load(result + at);
    v128.store(out + 2 * at, f32x4.shuffle(even, odd, 0, 4, 1, 5));
    v128.store(out + 2 * at, f32x4.shuffle(even, odd, 2, 6, 3, 7), 16);
  }
  return out;
}

export function cosineTransform(x: usize): usize {
  const count = length(x) - 1;
  const half = bytes(count);
  const even = allocate(2 * count);
  copy(even, x, count);
  for (let at: usize = 0; at < half; at += LANE)
    v128.store(even + half + at, reverseLanes(v128.load(x + half - at - 12)));
  const out = fft(even, 2 * count);
  setLength(out, count + 1);
  return out;
}
