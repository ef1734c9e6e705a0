import { type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import type { Shoebox } from './images.ts';

/** Nepers of energy in 60 dB. */
const SIXTY_DB = 6 * Math.LN10;
const DIRECTION_STEPS = 16;
const MAX_RT60 = 10;
const LEAST_ABSORPTION = 0.01;
const RT60_TOLERANCE = 0.015;
export const MAX_CALIBRATIONS = 6;
/** The microphones at which the RT60 is measured. */
export const CALIBRATION_PROBES = 3;

/** The reverberation time as T30: a line through Schroeder's decay curve from −5 to −35 dB, extended to 60 dB. */
export function measureRt60(response: Float32Array, sampleRate: number): number {
  let total = 0;
  for (let index = 0; index < response.length; index++) total += response[index] ** 2;
  let [count, levelSum, productSum] = [0, 0, 0];
  for (let index = 0, left = total; left > total * 10 ** -3.5; left -= response[index++] ** 2) {
    if (left > total * 10 ** -0.5) continue;
    const level = Math.log(left);
    levelSum += level;
    productSum += count++ * level;
  }
  const slope = (12 * (productSum - (levelSum * (count - 1)) / 2)) / (count ** 3 - count);
  return -SIXTY_DB / slope / sampleRate;
}

/** From walls that absorb everything to walls that absorb 1 %, by Sabine's formula. */
export function rt60Range([x, y, z]: Position): [number, number] {
  const shortest = (4 * SIXTY_DB * x * y * z) / (SPEED_OF_SOUND * 2 * (x * y + y * z + z * x));
  return [shortest, Math.min(shortest / LEAST_ABSORPTION, MAX_RT60)];
}

/**
 * Finds the walls' absorption with which `measure` reports that RT60.
 *
 * A shoebox is not diffuse: with equal walls, sound along the longest side lingers, and Sabine's or Eyring's formula
 * misses by tens of percent. So each pair of walls absorbs in step with its distance, which makes the decay nearly
 * straight in any shape, and the rate is then corrected on the rendered response.
 */
export function absorptionForRt60(size: Position, rt60: number, measure: (absorption: number[]) => number): number[] {
  const absorptionAt = (rate: number) => size.flatMap((side) => Array(2).fill(1 - Math.exp(-rate * side)));
  // A ray crosses 1.5 times as many walls on average as one along an axis, but the slower rays set the late decay.
  let rate = SIXTY_DB / (1.38 * SPEED_OF_SOUND * rt60);
  let best = { rate, miss: Infinity };
  for (let round = 0; round < MAX_CALIBRATIONS && best.miss > RT60_TOLERANCE; round++) {
    const ratio = measure(absorptionAt(rate)) / rt60;
    // A source very near the microphone leaves too little decay to measure.
    if (!(ratio > 0.4 && ratio < 2.5)) break;
    if (Math.abs(ratio - 1) < best.miss) best = { rate, miss: Math.abs(ratio - 1) };
    rate *= ratio ** (1 / (1 + round / 3));
  }
  return absorptionAt(best.rate);
}

/** The seconds after which the images' energy has fallen by 60 dB, or the longest RT60 if it takes longer. */
export function decaySeconds({ size, absorption, air = 0 }: Omit<Shoebox, 'responseSeconds'>): number {
  const rates = size.map((side, axis) => {
    const kept = Math.sqrt((1 - absorption[2 * axis]) * (1 - absorption[2 * axis + 1]));
    return -Math.log(kept) / side;
  });
  const rays = octantRays().map(({ direction, weight }) => ({
    weight,
    rate: direction.reduce((sum, cosine, axis) => sum + cosine * rates[axis], air),
  }));
  const energyAfter = (seconds: number) =>
    rays.reduce((sum, { rate, weight }) => sum + weight * Math.exp(-rate * SPEED_OF_SOUND * seconds), 0);
  let seconds = 0.01;
  while (seconds < MAX_RT60 && energyAfter(seconds) > Math.exp(-SIXTY_DB)) seconds *= 1.05;
  return Math.min(seconds, MAX_RT60);
}

/** Directions with weights that sum to 1, crowded towards the axes, along which sound may last longest. */
function octantRays(): { direction: number[]; weight: number }[] {
  const steps = Array.from({ length: DIRECTION_STEPS }, (_, step) => {
    const share = (step + 0.5) / DIRECTION_STEPS;
    const turn = 2 * Math.PI * share;
    const angle = (turn - Math.sin(turn)) / 4;
    return { cos: Math.cos(angle), sin: Math.sin(angle), width: (1 - Math.cos(turn)) / DIRECTION_STEPS };
  });
  return steps.flatMap((up) =>
    steps.map((round) => ({
      direction: [up.cos * round.cos, up.cos * round.sin, up.sin],
      weight: (Math.PI / 2) * up.cos * up.width * round.width,
    })),
  );
}
