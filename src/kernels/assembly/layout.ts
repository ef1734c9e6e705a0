import { allocate, bytes, LANE, length } from './arena';
import { reverseLanes } from './lanes';

/** Copies whole lanes and then single floats: for short runs this beats `memory.copy`, which leaves the module. */
export function copy(to: usize, from: usize, count: i32): void {
  const whole = bytes(count & ~3);
  let at: usize = 0;
  for (; at + 4 * LANE <= whole; at += 4 * LANE) {
    const source = from + at;
    const target = to + at;
    v128.store(target, v128.load(source));
    v128.store(target, v128.load(source, 16), 16);
    v128.store(target, v128.load(source, 32), 32);
    v128.store(target, v128.load(source, 48), 48);
  }
  for (; at < whole; at += LANE) v128.store(to + at, v128.load(from + at));
  for (; at < bytes(count); at += 4) store<f32>(to + at, load<f32>(from + at));
}

export function place(target: usize, start: i32, x: usize): void {
  const first = max(start, 0);
  const count = min(start + length(x), length(target)) - first;
  if (count > 0) copy(target + bytes(first), x + bytes(first - start), count);
}

export function slice(x: usize, start: i32, count: i32): usize {
  const out = allocate(count);
  const zero = f32x4.splat(0);
  for (let at = 0; at < min(-start, count); at += 4) v128.store(out + bytes(at), zero);
  for (let at = max(0, length(x) - start); at < count; at += 4) v128.store(out + bytes(at), zero);
  place(out, -start, x);
  return out;
}

export function concat(x: usize, y: usize): usize {
  const out = allocate(length(x) + length(y));
  place(out, 0, x);
  place(out, length(x), y);
  return out;
}

export function extend(x: usize, margin: i32): usize {
  const last = length(x) - 1;
  const out = allocate(last + 1 + 2 * margin);
  place(out, margin, x);
  let step = 1;
  for (; step + 3 <= min(margin, last); step += 4) {
    v128.store(out + bytes(margin - step - 3), reverseLanes(v128.load(x + bytes(step))));
    v128.store(out + bytes(margin + last + step), reverseLanes(v128.load(x + bytes(last - step - 3))));
  }
  for (; step <= margin; step++) {
    const mirrored = min(step, last);
    store<f32>(out + bytes(margin - step), load<f32>(x + bytes(mirrored)));
    store<f32>(out + bytes(margin + last + step), load<f32>(x + bytes(last - mirrored)));
  }
  return out;
}

export function columns(x: usize, rowLength: i32, start: i32, count: i32): usize {
  const rows = length(x) / rowLength;
  const out = allocate(rows * count);
  for (let row = 0; row < rows; row++) {
    inline.always(copy(out + bytes(row * count), x + bytes(row * rowLength + start), count));
  }
  return out;
}

export function gatherRows(x: usize, rowLength: i32, indices: usize): usize {
  const rows = length(indices);
  const out = allocate(rows * rowLength);
  for (let row = 0; row < rows; row++) {
    const index = <i32>load<f32>(indices + bytes(row));
    inline.always(copy(out + bytes(row * rowLength), x + bytes(index * rowLength), rowLength));
  }
  return out;
}

export function transpose(x: usize, rowLength: i32): usize {
  const out = allocate(length(x));
  const row = bytes(rowLength);
  const column = bytes(length(x) / rowLength);
  for (let down: usize = 0, from = x; down < column; down += LANE, from += 4 * row) {
    for (let along: usize = 0, to = out + down; along < row; along += LANE, to += 4 * column) {
      const a = v128.load(from + along);
      const b = v128.load(from + along + row);
      const c = v128.load(from + along + 2 * row);
      const d = v128.load(from + along + 3 * row);
      const upperLeft = f32x4.shuffle(a, b, 0, 4, 1, 5);
      const lowerLeft = f32x4.shuffle(c, d, 0, 4, 1, 5);
      const upperRight = f32x4.shuffle(a, b, 2, 6, 3, 7);
      const lowerRight = f32x4.shuffle(c, d, 2, 6, 3, 7);
      v128.store(to, f32x4.shuffle(upperLeft, lowerLeft, 0, 1, 4, 5));
      v128.store(to + column, f32x4.shuffle(upperLeft, lowerLeft, 2, 3, 6, 7));
      v128.store(to + 2 * column, f32x4.shuffle(upperRight, lowerRight, 0, 1, 4, 5));
      v128.store(to + 3 * column, f32x4.shuffle(upperRight, lowerRight, 2, 3, 6, 7));
    }
  }
  return out;
}
