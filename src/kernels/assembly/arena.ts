// A vector is the address of its first float, with its length in the header before it. Every vector is padded to whole
// lanes and followed by the next header, so a kernel may overrun its end by less than one lane. A loop with constants is a
// do-while loop, since V8 would otherwise build them anew in every round.

export const LANE: usize = 16;
const HEADER: usize = 16;
const PAGE_BITS: usize = 16;

/** The FFT's tables lie between these two addresses, and the arena above them. */
export const TABLES_START: usize = 1 << 16;
const ARENA_START: usize = TABLES_START + (1 << 22);

let top: usize = ARENA_START;

export function release(vector: usize): void {
  top = vector - HEADER;
}

export function bytes(count: i32): usize {
  return (<usize>count) << 2;
}

export function allocate(count: i32): usize {
  const vector = top + HEADER;
  top = vector + ((bytes(count) + LANE - 1) & ~(LANE - 1));
  const missingPages = <i32>((top + LANE) >> PAGE_BITS) + 1 - memory.size();
  // Growing is slow, and pages cost nothing until they are used.
  if (missingPages > 0 && memory.grow(missingPages + (memory.size() >> 3)) < 0) unreachable();
  // Stale bytes in the padding could read as denormals, which some processors are slow to multiply.
  v128.store(top - LANE, f32x4.splat(1));
  setLength(vector, count);
  return vector;
}

export function length(vector: usize): i32 {
  return load<i32>(vector - 4);
}

export function setLength(vector: usize, count: i32): void {
  store<i32>(vector - 4, count);
}

/** The addresses of some elements of x, which are of 2^`shift` bytes. */
export function addressesOf(x: usize, indices: usize, shift: i32): usize {
  const addresses = allocate(length(indices));
  for (let at: usize = 0; at < bytes(length(indices)); at += LANE) {
    const offsets = i32x4.shl(i32x4.trunc_sat_f32x4_s(v128.load(indices + at)), shift);
    v128.store(addresses + at, i32x4.add(offsets, i32x4.splat(<i32>x)));
  }
  return addresses;
}
