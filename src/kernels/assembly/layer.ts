import { addressesOf, allocate, bytes, LANE, length, setLength } from './arena';

function addProduct(total: v128, factor: v128, x: v128): v128 {
  return f32x4.add(total, f32x4.mul(factor, x));
}

function storeAbove(floor: v128, to: usize, front: v128, back: v128): void {
  v128.store(to, f32x4.pmax(front, floor));
  v128.store(to, f32x4.pmax(back, floor), 16);
}

function loneUnit(sources: usize, weights: usize, count: i32, floor: f32): usize {
  const out = allocate(count);
  const end = bytes(length(sources));
  for (let at: usize = 0; at < bytes(count); at += 2 * LANE) {
    let front = v128.load32_splat(weights + end);
    let back = front;
    for (let input: usize = 0; input < end; input += 4) {
      const from = load<usize>(sources + input) + at;
      const factor = v128.load32_splat(weights + input);
      front = inline.always(addProduct(front, factor, v128.load(from)));
      back = inline.always(addProduct(back, factor, v128.load(from, 16)));
    }
    inline.always(storeAbove(f32x4.splat(floor), out + at, front, back));
  }
  return out;
}

/** Four units and eight columns at a time, which fills the registers. Units past the last are worked out and dropped. */
export function layer(x: usize, starts: usize, weights: usize, count: i32, floor: f32): usize {
  const inputCount = length(starts);
  const unitCount = length(weights) / (inputCount + 1);
  const sources = addressesOf(x, starts, 2);
  if (unitCount === 1) return loneUnit(sources, weights, count, floor);
  const sourcesEnd = sources + bytes(inputCount);
  const out = allocate(((unitCount + 3) & ~3) * count);
  setLength(out, unitCount * count);
  const row = bytes(count);
  const step = bytes(unitCount);
  for (let unit = 0; unit < unitCount; unit += 4) {
    const biases = weights + bytes(inputCount * unitCount + unit);
    for (let at: usize = 0; at < row; at += 2 * LANE) {
      let frontA = v128.load32_splat(biases);
      let frontB = v128.load32_splat(biases, 4);
      let frontC = v128.load32_splat(biases, 8);
      let frontD = v128.load32_splat(biases, 12);
      let backA = frontA;
      let backB = frontB;
      let backC = frontC;
      let backD = frontD;
      let source = sources;
      let weight = weights + bytes(unit);
      do {
        const from = load<usize>(source) + at;
        const front = v128.load(from);
        const back = v128.load(from, 16);
        let factor = v128.load32_splat(weight);
        frontA = inline.always(addProduct(frontA, factor, front));
        backA = inline.always(addProduct(backA, factor, back));
        factor = v128.load32_splat(weight, 4);
        frontB = inline.always(addProduct(frontB, factor, front));
        backB = inline.always(addProduct(backB, factor, back));
        factor = v128.load32_splat(weight, 8);
        frontC = inline.always(addProduct(frontC, factor, front));
        backC = inline.always(addProduct(backC, factor, back));
        factor = v128.load32_splat(weight, 12);
        frontD = inline.always(addProduct(frontD, factor, front));
        backD = inline.always(addProduct(backD, factor, back));
        source += 4;
        weight += step;
      } while (source < sourcesEnd);
      const to = out + bytes(unit * count) + at;
      inline.always(storeAbove(f32x4.splat(floor), to, frontA, backA));
      inline.always(storeAbove(f32x4.splat(floor), to + row, frontB, backB));
      inline.always(storeAbove(f32x4.splat(floor), to + 2 * row, frontC, backC));
      inline.always(storeAbove(f32x4.splat(floor), to + 3 * row, frontD, backD));
    }
  }
  return out;
}
