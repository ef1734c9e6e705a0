export function sumLanes(x: v128): f32 {
  const pairs = f32x4.add(x, f32x4.shuffle(x, x, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function reverseLanes(x: v128): v128 {
  return f32x4.shuffle(x, x, 3, 2, 1, 0);
}

/** a b + c d */
export function sumOfProducts(a: v128, b: v128, c: v128, d: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), f32x4.mul(c, d));
}

/** a b − c d */
export function differenceOfProducts(a: v128, b: v128, c: v128, d: v128): v128 {
  return f32x4.sub(f32x4.mul(a, b), f32x4.mul(c, d));
}

/** An entry of a table in all lanes. In a loop with many constants, V8 would build literal ones anew in every round. */
export function constant(table: usize, index: usize): v128 {
  return v128.load32_splat(table + 4 * index);
}

/** x y plus an entry of a table. */
export function hornerStep(x: v128, y: v128, table: usize, index: usize): v128 {
  return f32x4.add(f32x4.mul(x, y), constant(table, index));
}
