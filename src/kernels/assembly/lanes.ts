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
