// A real transform of N points is a complex one of N/2 points (Stockham, radix 4). That one takes and gives each real part
// before its imaginary part; between its passes, four real parts are followed by their four imaginary ones.
import { allocate, bytes, LANE, length, release, setLength, TABLES_START } from './arena';
import { differenceOfProducts, reverseLanes, sumOfProducts } from './lanes';
import { copy, slice } from './layout';

/** Four cosines and then their four sines, every `stride` bytes. */
function tabulate(table: usize, stride: usize, count: i32, angleStep: f64): void {
  for (let index = 0; index < count; index++) {
    const place = table + stride * <usize>(index >> 2) + bytes(index & 3);
    store<f32>(place, <f32>Math.cos(angleStep * index));
    store<f32>(place, <f32>Math.sin(angleStep * index), 16);
  }
}

/** The butterflies' three rotations side by side, then those that untangle the real transform. Made on first use. */
function tablesFor(size: i32): usize {
  const tables = TABLES_START + bytes(2 * size);
  if (load<f32>(tables) === 0) {
    const angle = (-2 * Math.PI) / size;
    for (let turn = 0; turn < 3; turn++) tabulate(tables + 2 * LANE * turn, 6 * LANE, size / 8, 2 * (turn + 1) * angle);
    tabulate(tables + bytes((3 * size) / 4), 2 * LANE, size / 4 + 4, angle);
  }
  return tables;
}

enum Pass {
  /** A run is one point, so the lanes hold four different butterflies. */
  First,
  Middle,
  /** It has no rotations. */
  Last,
}

function realParts(points: usize, isPaired: bool): v128 {
  return isPaired ? f32x4.shuffle(v128.load(points), v128.load(points, 16), 0, 2, 4, 6) : v128.load(points);
}

function imaginaryParts(points: usize, isPaired: bool): v128 {
  return isPaired ? f32x4.shuffle(v128.load(points), v128.load(points, 16), 1, 3, 5, 7) : v128.load(points, 16);
}

function storePoints(to: usize, re: v128, im: v128, isPaired: bool): void {
  v128.store(to, isPaired ? f32x4.shuffle(re, im, 0, 4, 1, 5) : re);
  v128.store(to, isPaired ? f32x4.shuffle(re, im, 2, 6, 3, 7) : im, 16);
}

function transpose(to: usize): void {
  const a = v128.load(to);
  const b = v128.load(to, 32);
  const c = v128.load(to, 64);
  const d = v128.load(to, 96);
  const frontAb = f32x4.shuffle(a, b, 0, 4, 1, 5);
  const frontCd = f32x4.shuffle(c, d, 0, 4, 1, 5);
  const backAb = f32x4.shuffle(a, b, 2, 6, 3, 7);
  const backCd = f32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(to, i64x2.shuffle(frontAb, frontCd, 0, 2));
  v128.store(to, i64x2.shuffle(frontAb, frontCd, 1, 3), 32);
  v128.store(to, i64x2.shuffle(backAb, backCd, 0, 2), 64);
  v128.store(to, i64x2.shuffle(backAb, backCd, 1, 3), 96);
}

/** The first pass has a rotation for each lane. */
function rotationPart(address: usize, pass: Pass): v128 {
  return pass === Pass.First ? v128.load(address) : v128.load32_splat(address);
}

function storeTurned(to: usize, re: v128, im: v128, rotation: usize, pass: Pass): void {
  if (pass === Pass.Last) {
    storePoints(to, re, im, true);
    return;
  }
  const cos = rotationPart(rotation, pass);
  const sin = rotationPart(rotation + LANE, pass);
  storePoints(to, differenceOfProducts(re, cos, im, sin), sumOfProducts(re, sin, im, cos), false);
}

/** One pass over runs of `run` bytes. */
function radix4Pass(from: usize, to: usize, quarter: usize, run: usize, tables: usize, pass: Pass): void {
  const isFirst = pass === Pass.First;
  let at: usize = 0;
  do {
    const start = isFirst ? at : at & ~(run - 1);
    const a = from + at;
    const b = a + quarter;
    const c = b + quarter;
    const d = c + quarter;
    const evenSumRe = f32x4.add(realParts(a, isFirst), realParts(c, isFirst));
    const evenGapRe = f32x4.sub(realParts(a, isFirst), realParts(c, isFirst));
    const evenSumIm = f32x4.add(imaginaryParts(a, isFirst), imaginaryParts(c, isFirst));
    const evenGapIm = f32x4.sub(imaginaryParts(a, isFirst), imaginaryParts(c, isFirst));
    const oddSumRe = f32x4.add(realParts(b, isFirst), realParts(d, isFirst));
    const oddGapRe = f32x4.sub(realParts(b, isFirst), realParts(d, isFirst));
    const oddSumIm = f32x4.add(imaginaryParts(b, isFirst), imaginaryParts(d, isFirst));
    const oddGapIm = f32x4.sub(imaginaryParts(b, isFirst), imaginaryParts(d, isFirst));
    const rotations = tables + 3 * start;
    const target = to + 3 * start + at;
    storePoints(target, f32x4.add(evenSumRe, oddSumRe), f32x4.add(evenSumIm, oddSumIm), pass === Pass.Last);
    inline.always(
      storeTurned(
        target + 2 * run,
        f32x4.sub(evenSumRe, oddSumRe),
        f32x4.sub(evenSumIm, oddSumIm),
        rotations + 32,
        pass,
      ),
    );
    inline.always(
      storeTurned(target + run, f32x4.add(evenGapRe, oddGapIm), f32x4.sub(evenGapIm, oddGapRe), rotations, pass),
    );
    inline.always(
      storeTurned(
        target + 3 * run,
        f32x4.sub(evenGapRe, oddGapIm),
        f32x4.add(evenGapIm, oddGapRe),
        rotations + 64,
        pass,
      ),
    );
    if (isFirst) {
      inline.always(transpose(target));
      inline.always(transpose(target + LANE));
    }
    at += 2 * LANE;
  } while (at < quarter);
}

function lastRadix2Pass(data: usize, half: usize): void {
  for (let a = data, b = data + half, end = b; a < end; a += 2 * LANE, b += 2 * LANE) {
    const firstRe = v128.load(a);
    const firstIm = v128.load(a, 16);
    const secondRe = v128.load(b);
    const secondIm = v128.load(b, 16);
    storePoints(a, f32x4.add(firstRe, secondRe), f32x4.add(firstIm, secondIm), true);
    storePoints(b, f32x4.sub(firstRe, secondRe), f32x4.sub(firstIm, secondIm), true);
  }
}

/** Transforms size/2 points in two buffers, the second of which may be the points' own. Returns the one with the result. */
function complexFft(points: usize, size: i32, first: usize, second: usize): usize {
  const tables = tablesFor(size);
  const quarter = bytes(size / 4);
  let from = first;
  let to = second;
  inline.always(radix4Pass(points, from, quarter, 2 * LANE, tables, Pass.First));
  let run: usize = 2 * LANE;
  for (; run < quarter; run *= 4) {
    inline.always(radix4Pass(from, to, quarter, run, tables, Pass.Middle));
    const written = to;
    to = from;
    from = written;
  }
  if (run === quarter) inline.always(radix4Pass(from, from, quarter, run, tables, Pass.Last));
  else lastRadix2Pass(from, run);
  return from;
}

/**
 * Pairs bins k and N/2 − k, which turns the complex transform into the real one's spectrum. Much the same step leads
 * back, to points in reverse order, of which a forward transform is the inverse one.
 */
function untangle(points: usize, spectrum: usize, size: i32, isForward: bool): void {
  const half = bytes(size / 2);
  const imaginary = half + LANE;
  const tables = tablesFor(size) + bytes((3 * size) / 4);
  const scale = f32x4.splat(isForward ? 0.5 : 1 / <f32>size);
  const imaginaryScale = isForward ? scale : f32x4.neg(scale);
  let at: usize = 0;
  do {
    const lowPoints = points + 2 * at;
    const highPoints = points + 2 * (half - at - 12);
    const low = spectrum + at;
    const high = spectrum + half - at - 12;
    const lowRe = isForward ? realParts(lowPoints, true) : v128.load(low);
    const lowIm = isForward ? imaginaryParts(lowPoints, true) : v128.load(low + imaginary);
    const highRe = isForward
      ? f32x4.shuffle(v128.load(highPoints, 16), v128.load(highPoints), 2, 0, 6, 4)
      : reverseLanes(v128.load(high));
    const highIm = isForward
      ? f32x4.shuffle(v128.load(highPoints, 16), v128.load(highPoints), 3, 1, 7, 5)
      : reverseLanes(v128.load(high + imaginary));
    const evenRe = f32x4.add(lowRe, highRe);
    const evenIm = f32x4.sub(lowIm, highIm);
    const oddRe = f32x4.add(lowIm, highIm);
    const oddIm = f32x4.sub(highRe, lowRe);
    const cos = v128.load(tables + 2 * at);
    const sin = v128.load(tables + 2 * at, 16);
    const re = isForward ? differenceOfProducts(oddRe, cos, oddIm, sin) : sumOfProducts(oddRe, cos, oddIm, sin);
    const im = isForward ? sumOfProducts(oddIm, cos, oddRe, sin) : differenceOfProducts(oddIm, cos, oddRe, sin);
    const sumRe = f32x4.mul(scale, f32x4.add(evenRe, re));
    const gapRe = f32x4.mul(scale, f32x4.sub(evenRe, re));
    const sumIm = f32x4.mul(imaginaryScale, f32x4.add(evenIm, im));
    const gapIm = f32x4.mul(imaginaryScale, f32x4.sub(im, evenIm));
    if (isForward) {
      v128.store(low, sumRe);
      v128.store(low + imaginary, sumIm);
      v128.store(high, reverseLanes(gapRe));
      v128.store(high + imaginary, reverseLanes(gapIm));
    } else {
      storePoints(lowPoints, sumRe, sumIm, true);
      storePoints(highPoints, reverseLanes(gapRe), reverseLanes(gapIm), true);
    }
    at += LANE;
  } while (at <= half / 2);
}

export function fft(x: usize, size: i32): usize {
  const spectrum = allocate(size + 8);
  const buffer = allocate(size + 4);
  const points = complexFft(length(x) === size ? x : slice(x, 0, size), size, buffer, allocate(size + 4));
  // The points repeat, so the one after the last is the first.
  store<f64>(points + bytes(size), load<f64>(points));
  v128.store(spectrum + bytes(size / 2), f32x4.splat(0));
  v128.store(spectrum + bytes(size + 4), f32x4.splat(0));
  inline.always(untangle(points, spectrum, size, true));
  release(buffer);
  return spectrum;
}

export function inverseFft(spectrum: usize): usize {
  const size = length(spectrum) - 8;
  const points = allocate(size + 4);
  inline.always(untangle(points, spectrum, size, false));
  // The first and last bins are real, whatever their imaginary parts say.
  const first = load<f32>(spectrum);
  const last = load<f32>(spectrum + bytes(size / 2));
  store<f32>(points, (first + last) / <f32>size);
  store<f32>(points, (first - last) / <f32>size, 4);
  const out = complexFft(points, size, allocate(size), points);
  setLength(out, size);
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
