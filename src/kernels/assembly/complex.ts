// Column-major complex matrices, one for each of `width` frequency bins. An entry is a row of `width` real parts and
// then a row of imaginary parts, so the four lanes work on four bins.
import { allocate, bytes, LANE, length, setLength } from './arena';
import { differenceOfProducts, sumOfProducts } from './lanes';
import { slice } from './layout';

function norm(entry: usize, row: usize): v128 {
  const real = v128.load(entry);
  const imaginary = v128.load(entry + row);
  return inline.always(sumOfProducts(real, real, imaginary, imaginary));
}

export function norms(x: usize, width: i32): usize {
  const out = allocate(width);
  const row = bytes(width);
  for (let at: usize = 0; at < row; at += LANE) v128.store(out + at, inline.always(norm(x + at, row)));
  for (let re = x + 2 * row, end = x + bytes(length(x)); re < end; re += 2 * row) {
    for (let at: usize = 0; at < row; at += LANE) {
      v128.store(out + at, f32x4.add(v128.load(out + at), inline.always(norm(re + at, row))));
    }
  }
  return out;
}

export function columnNorms(x: usize, size: i32, width: i32): usize {
  const row = bytes(width);
  const column = row * 2 * size;
  const out = allocate(length(x) / (2 * size));
  for (let from = x, to = out; from < x + bytes(length(x)); from += column, to += row) {
    for (let at: usize = 0; at < row; at += LANE) v128.store(to + at, inline.always(norm(from + at, row)));
    for (let re = from + 2 * row; re < from + column; re += 2 * row) {
      for (let at: usize = 0; at < row; at += LANE) {
        v128.store(to + at, f32x4.add(v128.load(to + at), inline.always(norm(re + at, row))));
      }
    }
  }
  return out;
}

export function power(spectra: usize, size: i32): usize {
  const out = norms(spectra, size / 2 + 4);
  setLength(out, size / 2 + 1);
  return out;
}

export function scaleBins(x: usize, gains: usize, width: i32): usize {
  const padded = length(gains) < width ? slice(gains, 0, width) : gains;
  const out = allocate(length(x));
  const row = bytes(width);
  const column = bytes(length(x) / (length(padded) / width));
  for (let start: usize = 0, factors = padded; start < bytes(length(x)); start += column, factors += row) {
    for (let part = start; part < start + column; part += row) {
      for (let at: usize = 0; at < row; at += LANE) {
        v128.store(out + part + at, f32x4.mul(v128.load(x + part + at), v128.load(factors + at)));
      }
    }
  }
  return out;
}

function storeEntry(to: usize, row: usize, re: v128, im: v128): void {
  v128.store(to, re);
  v128.store(to + row, im);
}

/** Σ conj(a) b over `count` entries `step` apart, for a and the one `aNext` after it; the sums go to `to` and `toNext`. */
function twoInnerProducts(
  to: usize,
  toNext: usize,
  a: usize,
  aNext: usize,
  b: usize,
  step: usize,
  count: i32,
  row: usize,
): void {
  let firstRe = f32x4.splat(0);
  let firstIm = firstRe;
  let secondRe = firstRe;
  let secondIm = firstRe;
  for (let at: usize = 0, end = step * count; at < end; at += step) {
    const re = v128.load(b + at);
    const im = v128.load(b + at + row);
    firstRe = f32x4.add(firstRe, sumOfProducts(v128.load(a + at), re, v128.load(a + at + row), im));
    firstIm = f32x4.add(firstIm, differenceOfProducts(v128.load(a + at), im, v128.load(a + at + row), re));
    secondRe = f32x4.add(secondRe, sumOfProducts(v128.load(aNext + at), re, v128.load(aNext + at + row), im));
    secondIm = f32x4.add(secondIm, differenceOfProducts(v128.load(aNext + at), im, v128.load(aNext + at + row), re));
  }
  storeEntry(to, row, firstRe, firstIm);
  storeEntry(toNext, row, secondRe, secondIm);
}

export function adjointProduct(a: usize, b: usize, inner: i32, width: i32): usize {
  const row = bytes(width);
  const entry = row * 2;
  const rows = length(a) / (2 * width * inner);
  const columns = length(b) / (2 * width * inner);
  const out = allocate(2 * width * rows * columns);
  for (let at: usize = 0; at < row; at += LANE) {
    for (let j = 0; j < columns; j++) {
      for (let i = 0; i < rows; i += 2) {
        const next = min(i + 1, rows - 1);
        const to = out + at + entry * (j * rows);
        const left = a + at;
        const column = entry * inner;
        inline.always(
          twoInnerProducts(
            to + entry * i,
            to + entry * next,
            left + column * i,
            left + column * next,
            b + at + column * j,
            entry,
            inner,
            row,
          ),
        );
      }
    }
  }
  return out;
}

export function outerProducts(x: usize, size: i32, width: i32): usize {
  const row = bytes(width);
  const entry = row * 2;
  const column = entry * size;
  const count = length(x) / (2 * width * size);
  const out = allocate(2 * width * size * size);
  for (let at: usize = 0; at < row; at += LANE) {
    for (let i = 0; i < size; i++) {
      const to = out + at + entry * i;
      const from = x + at;
      for (let j = 0; j <= i; j += 2) {
        const next = min(j + 1, i);
        inline.always(
          twoInnerProducts(
            to + column * j,
            to + column * next,
            from + entry * j,
            from + entry * next,
            from + entry * i,
            column,
            count,
            row,
          ),
        );
      }
      for (let j = 0; j < i; j++) {
        const lower = to + column * j;
        storeEntry(out + at + column * i + entry * j, row, v128.load(lower), f32x4.neg(v128.load(lower + row)));
      }
    }
  }
  return out;
}

/** Stores (target − Σ conj(a) b) × scale, over `count` consecutive entries: the step of every substitution. */
function eliminate(target: usize, a: usize, b: usize, count: i32, scale: v128, row: usize): void {
  let re = v128.load(target);
  let im = v128.load(target + row);
  for (let at: usize = 0, end = row * 2 * count; at < end; at += 2 * row) {
    const aRe = v128.load(a + at);
    const aIm = v128.load(a + at + row);
    re = f32x4.sub(re, sumOfProducts(aRe, v128.load(b + at), aIm, v128.load(b + at + row)));
    im = f32x4.sub(im, differenceOfProducts(aRe, v128.load(b + at + row), aIm, v128.load(b + at)));
  }
  storeEntry(target, row, f32x4.mul(re, scale), f32x4.mul(im, scale));
}

/** The factor holds U (with A = UᴴU) above the diagonal, Uᴴ below it, and the reciprocals of U's diagonal on it. */
export function cholesky(matrix: usize, size: i32, width: i32, relativeLoading: f32, loading: usize): usize {
  const factor = slice(matrix, 0, 2 * width * size * size);
  const row = bytes(width);
  const entry = row * 2;
  const column = entry * size;
  const one = f32x4.splat(1);
  for (let at: usize = 0; at < row; at += LANE) {
    for (let j = 0; j < size; j++) {
      const current = factor + at + column * j;
      for (let i = 0; i < j; i++) {
        const earlier = factor + at + column * i;
        const target = current + entry * i;
        inline.always(eliminate(target, earlier, current, i, v128.load(earlier + entry * i), row));
        storeEntry(earlier + entry * j, row, v128.load(target), f32x4.neg(v128.load(target + row)));
      }
      const diagonal = current + entry * j;
      const added = f32x4.add(f32x4.mul(v128.load(diagonal), f32x4.splat(relativeLoading)), v128.load(loading + at));
      inline.always(eliminate(diagonal, current, current, j, one, row));
      // Rounding can leave a singular matrix's pivot below zero.
      const pivot = f32x4.add(f32x4.pmax(f32x4.splat(0), v128.load(diagonal)), added);
      v128.store(diagonal, f32x4.div(one, f32x4.sqrt(pivot)));
    }
  }
  return factor;
}

export function forwardSolve(factor: usize, right: usize, size: i32, width: i32): usize {
  const out = slice(right, 0, length(right));
  const row = bytes(width);
  const entry = row * 2;
  const column = entry * size;
  const end = out + bytes(length(out));
  for (let at: usize = 0; at < row; at += LANE) {
    for (let i = 0; i < size; i++) {
      const top = factor + at + column * i;
      for (let x = out + at; x < end; x += column) {
        inline.always(eliminate(x + entry * i, top, x, i, v128.load(top + entry * i), row));
      }
    }
  }
  return out;
}

export function choleskySolve(factor: usize, right: usize, size: i32, width: i32): usize {
  const out = forwardSolve(factor, right, size, width);
  const row = bytes(width);
  const entry = row * 2;
  const column = entry * size;
  for (let at: usize = 0; at < row; at += LANE) {
    for (let x = out + at; x < out + bytes(length(out)); x += column) {
      for (let i = size - 1; i >= 0; i--) {
        const diagonal = factor + at + (column + entry) * i;
        const target = x + entry * i;
        inline.always(eliminate(target, diagonal + entry, target + entry, size - 1 - i, v128.load(diagonal), row));
      }
    }
  }
  return out;
}
