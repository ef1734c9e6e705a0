import { distanceBetween, type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { addInto } from '../signals.ts';
import { Arrivals } from './arrivals.ts';

/** A box with one corner at the origin. */
export interface Shoebox {
  size: Position;
  /** The share of energy lost at each wall, in the order of `WALLS`. */
  absorption: readonly number[];
  /** Reflections that arrive later are left out. */
  responseSeconds: number;
}

/** At x = 0 and at the far end of x, and likewise for y and z. */
export const WALLS = ['west', 'east', 'south', 'north', 'floor', 'ceiling'] as const;

const HIGH_PASS_HZ = 40;
/** Images that the walls weaken by more than 100 dB are left out. */
const LEAST_GAIN = 1e-5;

/** The direct path and the room's reflections, each weakened as 1/r, from `LEAD` samples before the sound is made. */
export function impulseResponse(
  room: Shoebox | undefined,
  source: Position,
  microphone: Position,
  sampleRate: number,
): Float32Array {
  const distance = distanceBetween(source, microphone);
  const time = (distance * sampleRate) / SPEED_OF_SOUND;
  const direct = new Arrivals(time);
  direct.add(time, 1 / distance);
  if (!room) return direct.toSamples();
  const response = reflections(room, source, microphone, sampleRate);
  addInto([response], [direct.toSamples()]);
  return response;
}

/** All but the direct path, by the image method (Allen and Berkley 1979). */
export function reflections(room: Shoebox, source: Position, microphone: Position, sampleRate: number): Float32Array {
  const span = room.responseSeconds * sampleRate;
  const samplesPerMetre = sampleRate / SPEED_OF_SOUND;
  const [x, y, z] = [0, 1, 2].map((axis) => imagesAlong(axis, room, source[axis], microphone[axis], samplesPerMetre));
  const arrivals = new Arrivals(span);
  for (let i = 0; i < x.squares.length; i++) {
    for (let j = 0; j < y.squares.length && x.squares[i] + y.squares[j] < span * span; j++) {
      const across = x.squares[i] + y.squares[j];
      const gain = x.gains[i] * y.gains[j];
      const end = Math.min(countBelow(z.squares, span * span - across), countBelow(z.losses, gain / LEAST_GAIN));
      // The nearest image of all is the source itself.
      addColumn(arrivals, z, i + j === 0 ? 1 : 0, end, across, gain * samplesPerMetre);
    }
  }
  return withoutRumble(arrivals.toSamples(), sampleRate);
}

/** About how many images one response sums. */
export function imageCount({ size, responseSeconds }: Omit<Shoebox, 'absorption'>): number {
  return (Math.PI / 6) * size.reduce((count, side) => count * ((2 * SPEED_OF_SOUND * responseSeconds) / side + 1), 1);
}

/** The images in one dimension, nearest first: the squares of their distances in samples, and their gains. */
interface ImageRow {
  squares: Float64Array;
  gains: Float64Array;
  /** The least 1 / gain from each image on, which rises even between unequal walls. */
  losses: Float64Array;
}

function imagesAlong(
  axis: number,
  room: Shoebox,
  source: number,
  microphone: number,
  samplesPerMetre: number,
): ImageRow {
  const side = room.size[axis];
  const [near, far] = [0, 1].map((wall) => Math.sqrt(1 - room.absorption[2 * axis + wall]));
  const reach = Math.ceil((room.responseSeconds * SPEED_OF_SOUND) / side) + 1;
  const images = [];
  for (let cell = -reach; cell <= reach; cell++) {
    const position = cell * side + (cell % 2 === 0 ? source : side - source);
    const gain = near ** Math.abs(Math.floor(cell / 2)) * far ** Math.abs(Math.ceil(cell / 2));
    if (gain > 0) images.push({ square: ((position - microphone) * samplesPerMetre) ** 2, gain });
  }
  images.sort((a, b) => a.square - b.square);
  const gains = Float64Array.from(images, ({ gain }) => gain);
  const losses = gains.map((gain) => 1 / gain);
  for (let image = gains.length - 2; image >= 0; image--) losses[image] = Math.min(losses[image], losses[image + 1]);
  return { squares: Float64Array.from(images, ({ square }) => square), gains, losses };
}

function countBelow(rising: Float64Array, limit: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function addColumn(arrivals: Arrivals, row: ImageRow, first: number, end: number, across: number, gain: number): void {
  const { squares, gains } = row;
  for (let image = first; image < end; image++) {
    const time = Math.sqrt(across + squares[image]);
    arrivals.add(time, (gain * gains[image]) / time);
  }
}

/** Every image is positive, so they pile up into a swell below the voice. A Butterworth high-pass filter removes it. */
function withoutRumble(samples: Float32Array, sampleRate: number): Float32Array {
  const warped = Math.tan((Math.PI * HIGH_PASS_HZ) / sampleRate);
  const norm = 1 / (1 + Math.SQRT2 * warped + warped ** 2);
  const lastWeight = 2 * (1 - warped ** 2) * norm;
  const olderWeight = (Math.SQRT2 * warped - 1 - warped ** 2) * norm;
  for (let index = 0, last = 0, older = 0; index < samples.length; index++) {
    const state = samples[index] + lastWeight * last + olderWeight * older;
    samples[index] = norm * (state - 2 * last + older);
    older = last;
    last = state;
  }
  return samples;
}
