// A layer in 16-bit integers, whose products are summed two at a time. That takes two thirds as long as with floats.
import { addressesOf, allocate, bytes, LANE, length } from './arena';

function addProducts(total: v128, factors: v128, pairs: v128): v128 {
  return i32x4.add(total, i32x4.dot_i16x8_s(factors, pairs));
}

function rectified(total: v128, scale: f32, bias: usize): v128 {
  const value = f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(total), f32x4.splat(scale)), v128.load(bias));
  return f32x4.pmax(value, f32x4.splat(0));
}

/** Three units and eight columns at a time: one more unit, and the sums would not fit the registers. */
export function coarseLayer(x: usize, starts: usize, weights: usize, scale: f32, biases: usize, count: i32): usize {
  const unitCount = length(biases) / count;
  const sources = addressesOf(x, starts, 1);
  const sourcesEnd = sources + bytes(length(starts));
  const out = allocate(length(biases));
  const row = bytes(count);
  const step = bytes(unitCount);
  for (let unit = 0; unit < unitCount; unit += 3) {
    for (let at: usize = 0; at < row / 2; at += LANE) {
      let frontA = i32x4.splat(0);
      let frontB = frontA;
      let frontC = frontA;
      let backA = frontA;
      let backB = frontA;
      let backC = frontA;
      let source = sources;
      let weight = weights + bytes(unit);
      do {
        const first = v128.load(load<usize>(source) + at);
        const second = v128.load(load<usize>(source, 4) + at);
        const front = i16x8.shuffle(first, second, 0, 8, 1, 9, 2, 10, 3, 11);
        const back = i16x8.shuffle(first, second, 4, 12, 5, 13, 6, 14, 7, 15);
        let factors = v128.load32_splat(weight);
        frontA = inline.always(addProducts(frontA, factors, front));
        backA = inline.always(addProducts(backA, factors, back));
        factors = v128.load32_splat(weight, 4);
        frontB = inline.always(addProducts(frontB, factors, front));
        backB = inline.always(addProducts(backB, factors, back));
        factors = v128.load32_splat(weight, 8);
        frontC = inline.always(addProducts(frontC, factors, front));
        backC = inline.always(addProducts(backC, factors, back));
        source += 8;
        weight += step;
      } while (source < sourcesEnd);
      const to = out + bytes(unit * count) + 2 * at;
      const bias = biases + (to - out);
      v128.store(to, inline.always(rectified(frontA, scale, bias)));
      v128.store(to, inline.always(rectified(backA, scale, bias + 16)), 16);
      v128.store(to + row, inline.always(rectified(frontB, scale, bias + row)));
      v128.store(to + row, inline.always(rectified(backB, scale, bias + row + 16)), 16);
      v128.store(to + 2 * row, inline.always(rectified(frontC, scale, bias + 2 * row)));
      v128.store(to + 2 * row, inline.always(rectified(backC, scale, bias + 2 * row + 16)), 16);
    }
  }
  return out;
}
