import { allocate, bytes, LANE, length } from './arena';
import { sumLanes, sumOfProducts } from './lanes';

function twoLanes(x: usize, front: v128, back: v128): v128 {
  return inline.always(sumOfProducts(v128.load(x), front, v128.load(x, 16), back));
}

function addNeighbours(a: v128, b: v128): v128 {
  return f32x4.add(f32x4.shuffle(a, b, 0, 2, 4, 6), f32x4.shuffle(a, b, 1, 3, 5, 7));
}

/** With one filter for all outputs, each tap is loaded once for four of them, and their sums are finished together. */
function decimate(x: usize, taps: usize, step: i32, count: i32): usize {
  const out = allocate(count);
  const hop = bytes(step);
  const tapsEnd = taps + bytes(length(taps));
  // The last lane reads up to three steps past the input, so there must be memory there.
  allocate(3 * step);
  for (let to = out, from = x, end = out + bytes(count); to < end; to += LANE, from += 4 * hop) {
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let input = from;
    let tap = taps;
    do {
      const front = v128.load(tap);
      const back = v128.load(tap, 16);
      a = f32x4.add(a, inline.always(twoLanes(input, front, back)));
      b = f32x4.add(b, inline.always(twoLanes(input + hop, front, back)));
      c = f32x4.add(c, inline.always(twoLanes(input + 2 * hop, front, back)));
      d = f32x4.add(d, inline.always(twoLanes(input + 3 * hop, front, back)));
      input += 2 * LANE;
      tap += 2 * LANE;
    } while (tap < tapsEnd);
    const first = inline.always(addNeighbours(a, b));
    const second = inline.always(addNeighbours(c, d));
    v128.store(to, inline.always(addNeighbours(first, second)));
  }
  return out;
}

export function polyphase(x: usize, bank: usize, tapCount: i32, phase: i32, step: i32, unit: i32, count: i32): usize {
  if (unit === 1) return decimate(x, bank, step, count);
  const out = allocate(count);
  const rowsPerPhase = <f64>(length(bank) / tapCount) / <f64>unit;
  const wholeStep = bytes(step / unit);
  const row = bytes(tapCount);
  const phaseStep = step % unit;
  for (let index = 0, from = x, current = phase; index < count; index++) {
    const taps = bank + bytes(<i32>(<f64>current * rowsPerPhase) * tapCount);
    let even = f32x4.splat(0);
    let odd = even;
    let input = from;
    let tap = taps;
    do {
      even = f32x4.add(even, f32x4.mul(v128.load(input), v128.load(tap)));
      odd = f32x4.add(odd, f32x4.mul(v128.load(input, 16), v128.load(tap, 16)));
      input += 2 * LANE;
      tap += 2 * LANE;
    } while (tap !== taps + row);
    store<f32>(out + bytes(index), sumLanes(f32x4.add(even, odd)));
    from += wholeStep;
    current += phaseStep;
    if (current >= unit) {
      current -= unit;
      from += 4;
    }
  }
  return out;
}
