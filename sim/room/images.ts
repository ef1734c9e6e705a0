import { type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { isOmni, type Transducer } from '../device/transducer.ts';
import { Arrivals, LEAD } from './arrivals.ts';

/** A box with one corner at the origin. */
export interface Shoebox {
  size: Position;
  /** The share of energy lost at each wall, in the order of `WALLS`. */
  absorption: readonly number[];
  /** Nepers of energy a metre. */
  air?: number;
  /** Reflections that arrive later are left out. */
  responseSeconds: number;
}

/** At x = 0 and at the far end of x, and likewise for y and z. */
export const WALLS = ['west', 'east', 'south', 'north', 'floor', 'ceiling'] as const;

const HIGH_PASS_HZ = 40;
/** Images that the walls weaken by more than 100 dB are left out. */
const LEAST_GAIN = 1e-5;

/**
 * All but the direct path, by the image method (Allen and Berkley 1979), from `LEAD` samples before the sound is made.
 * With several `angles`, each image is shared between the nearest two of as many equal steps from 0° to 180° off the
 * way that the microphone faces.
 */
export function reflections(
  room: Shoebox,
  source: Transducer,
  microphone: Transducer,
  sampleRate: number,
  angles = 1,
): Float32Array[] {
  const span = room.responseSeconds * sampleRate;
  const samplesPerMetre = sampleRate / SPEED_OF_SOUND;
  const [x, y, z] = [0, 1, 2].map((axis) => imagesAlong(axis, room, source, microphone, samplesPerMetre));
  const arrivals = Array.from({ length: angles }, () => new Arrivals(span));
  const isPlain = isOmni(source) && isOmni(microphone);
  const aim = { arrivals, sourceOmni: source.omni[0], microphoneOmni: microphone.omni[0], leaving: 0, arriving: 0 };
  for (let i = 0; i < x.squares.length; i++) {
    for (let j = 0; j < y.squares.length && x.squares[i] + y.squares[j] < span * span; j++) {
      const across = x.squares[i] + y.squares[j];
      const gain = x.gains[i] * y.gains[j];
      const end = Math.min(countBelow(z.squares, span * span - across), countBelow(z.losses, gain / LEAST_GAIN));
      // The nearest image of all is the source itself.
      const first = i + j === 0 ? 1 : 0;
      aim.leaving = x.leaving[i] + y.leaving[j];
      aim.arriving = x.arriving[i] + y.arriving[j];
      if (isPlain) addColumn(arrivals[0], z, first, end, across, gain * samplesPerMetre);
      else addAimedColumn(aim, z, first, end, across, gain * samplesPerMetre);
    }
  }
  return arrivals.map((each) =>
    withoutRumble(throughAir(each.toSamples(), (room.air ?? 0) / samplesPerMetre), sampleRate),
  );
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
  /** This axis' part of the way, in samples, along the way that the source's image faces. */
  leaving: Float64Array;
  /** The same, back from the microphone along the way that it faces. */
  arriving: Float64Array;
}

/** What a column of images needs for the patterns, with the other two axes' parts of `leaving` and `arriving`. */
interface Aim {
  arrivals: Arrivals[];
  sourceOmni: number;
  microphoneOmni: number;
  leaving: number;
  arriving: number;
}

function imagesAlong(
  axis: number,
  room: Shoebox,
  source: Transducer,
  microphone: Transducer,
  samplesPerMetre: number,
): ImageRow {
  const side = room.size[axis];
  const [near, far] = [0, 1].map((wall) => Math.sqrt(1 - room.absorption[2 * axis + wall]));
  const reach = Math.ceil((room.responseSeconds * SPEED_OF_SOUND) / side) + 1;
  const images = [];
  for (let cell = -reach; cell <= reach; cell++) {
    const isMirrored = cell % 2 !== 0;
    const position = cell * side + (isMirrored ? side - source.position[axis] : source.position[axis]);
    const offset = (position - microphone.position[axis]) * samplesPerMetre;
    const gain = near ** Math.abs(Math.floor(cell / 2)) * far ** Math.abs(Math.ceil(cell / 2));
    if (gain > 0) images.push({ square: offset ** 2, gain, offset, isMirrored });
  }
  images.sort((a, b) => a.square - b.square);
  const gains = Float64Array.from(images, ({ gain }) => gain);
  const losses = gains.map((gain) => 1 / gain);
  for (let image = gains.length - 2; image >= 0; image--) losses[image] = Math.min(losses[image], losses[image + 1]);
  return {
    squares: Float64Array.from(images, ({ square }) => square),
    gains,
    losses,
    leaving: Float64Array.from(
      images,
      ({ offset, isMirrored }) => (isMirrored ? offset : -offset) * source.facing[axis],
    ),
    arriving: Float64Array.from(images, ({ offset }) => offset * microphone.facing[axis]),
  };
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

function addAimedColumn(aim: Aim, row: ImageRow, first: number, end: number, across: number, gain: number): void {
  const { arrivals, sourceOmni, microphoneOmni } = aim;
  const last = arrivals.length - 1;
  for (let image = first; image < end; image++) {
    const time = Math.sqrt(across + row.squares[image]);
    const inverse = 1 / time;
    const sent = sourceOmni + (1 - sourceOmni) * (aim.leaving + row.leaving[image]) * inverse;
    const cosine = (aim.arriving + row.arriving[image]) * inverse;
    const amplitude = gain * row.gains[image] * inverse * sent * (microphoneOmni + (1 - microphoneOmni) * cosine);
    if (last === 0) {
      arrivals[0].add(time, amplitude);
      continue;
    }
    const place = (Math.acos(Math.max(-1, Math.min(1, cosine))) / Math.PI) * last;
    const step = Math.min(place | 0, last - 1);
    arrivals[step].add(time, amplitude * (step + 1 - place));
    arrivals[step + 1].add(time, amplitude * (place - step));
  }
}

/** Whatever arrives at one time has gone equally far. `loss` is in nepers of energy a sample. */
function throughAir(samples: Float32Array, loss: number): Float32Array {
  const step = Math.exp(-loss / 2);
  for (let index = 0, gain = step ** -LEAD; index < samples.length; index++, gain *= step) samples[index] *= gain;
  return samples;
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
