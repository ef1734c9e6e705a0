import type { Random } from '../../src/dsp/random.ts';

/** Every training take has this rate, and a length that fits one transform. */
export const RATE = 16_000;
export const SECONDS = 8;
export const SAMPLE_COUNT = RATE * SECONDS;

export const chance = (random: Random, probability: number) => random.uniform() < probability;

export const logUniform = (random: Random, low: number, high: number) => low * (high / low) ** random.uniform();

export const pick = <Item>(random: Random, items: readonly Item[]) =>
  items[Math.floor(random.uniform(0, items.length))];

/** A smooth random curve of about unit deviation, with a bend every `spacing` elements or so. */
export function wander(random: Random, length: number, spacing: number): Float32Array {
  const curve = new Float32Array(length);
  for (let start = 0, from = random.normal(); start < length; ) {
    const to = random.normal();
    const span = Math.ceil(spacing * random.uniform(0.5, 1.5));
    for (let index = 0; index < span && start + index < length; index++) {
      const share = index / span;
      curve[start + index] = from + (to - from) * share * share * (3 - 2 * share);
    }
    start += span;
    from = to;
  }
  return curve;
}
