import {
  aperture,
  centroid,
  distanceBetween,
  type MicrophoneArray,
  type Position,
  SPEED_OF_SOUND,
} from '../../arrays/index.ts';
import { SPEECH_BAND } from '../dsp/phase-transform.ts';
import type { StftLayout } from '../dsp/stft.ts';

/** Of a larger array only this many microphones are used, which bounds the cost. */
const MAX_USED_MICROPHONES = 12;
/** A wide array is used only up to the frequency at which it spans this many wavelengths, which bounds the search. */
const MAX_WAVELENGTHS = 8;
/** Sound must cross the array in a small part of a frame. */
const MAX_METRES = 4;

/** The microphones and the bins from which a direction is found. */
export interface Aperture {
  /** The channels that are used, in rising order, and their positions. */
  channels: number[];
  microphones: Position[];
  /** The longest time that sound takes from one of them to another. */
  spanSeconds: number;
  firstBin: number;
  /** The number of bins, a multiple of 4. */
  width: number;
  binHz: number;
  highHz: number;
}

/** Whether a direction can be found with an array. */
export function givesDirection(array: MicrophoneArray): boolean {
  return array.microphones.length > 1 && aperture(array) <= MAX_METRES;
}

export function chooseAperture(array: MicrophoneArray, { binHz, binCount }: StftLayout): Aperture {
  if (!givesDirection(array)) {
    const found = array.microphones.length < 2 ? 'has 1' : `is ${aperture(array).toFixed(1)} m wide; use a part of it`;
    throw new RangeError(
      `Finding a direction takes at least 2 microphones within ${MAX_METRES} m, but this array ${found}.`,
    );
  }
  const channels = spreadChannels(array.microphones);
  const microphones = channels.map((channel) => array.microphones[channel]);
  const spanSeconds = aperture({ microphones }) / SPEED_OF_SOUND;
  const limitHz = Math.min(SPEECH_BAND.highHz, MAX_WAVELENGTHS / spanSeconds);
  const firstBin = Math.max(1, Math.round(SPEECH_BAND.lowHz / binHz));
  const width = Math.max(4, Math.min(Math.round(limitHz / binHz), binCount - 1) - firstBin) & ~3;
  return { channels, microphones, spanSeconds, firstBin, width, binHz, highHz: (firstBin + width) * binHz };
}

/** Picks, one after another, the microphone farthest from the centre and from all that were picked before. */
function spreadChannels(microphones: readonly Position[]): number[] {
  const picked: number[] = [];
  const centre = centroid(microphones);
  let distances = microphones.map((position) => distanceBetween(position, centre));
  while (picked.length < Math.min(microphones.length, MAX_USED_MICROPHONES)) {
    const farthest = distances.indexOf(Math.max(...distances));
    const limits = picked.length === 0 ? undefined : distances;
    distances = microphones.map((position, channel) =>
      Math.min(distanceBetween(position, microphones[farthest]), limits?.[channel] ?? Number.POSITIVE_INFINITY),
    );
    picked.push(farthest);
  }
  return picked.sort((a, b) => a - b);
}

/** Each two of `count` microphones, in the order of a column-major matrix's upper triangle. */
export function pairsOf(count: number): (readonly [number, number])[] {
  return Array.from({ length: count }, (_, second) =>
    Array.from({ length: second }, (_, first) => [first, second] as const),
  ).flat();
}
