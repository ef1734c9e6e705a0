import { dbToPower } from '../dsp/decibels.ts';

/** The length of a segment in the segmental measures. */
const SEGMENT_SECONDS = 0.01;

/** A segment holds speech if it is within this of the loudest. */
const SPEECH_RANGE_DB = 45;

export function checkEquallyLong(first: Float32Array, ...others: Float32Array[]): void {
  const odd = others.find((other) => other.length !== first.length);
  if (odd) {
    throw new RangeError(`Expected signals of one length, in time, but got ${first.length} and ${odd.length} samples.`);
  }
}

export function segmentLength(sampleRate: number): number {
  return Math.round(SEGMENT_SECONDS * sampleRate);
}

/** The energy in each segment of `samples`, or of its difference from `subtracted`. */
export function segmentEnergies(samples: Float32Array, sampleRate: number, subtracted?: Float32Array): Float64Array {
  const length = segmentLength(sampleRate);
  return new Float64Array(Math.ceil(samples.length / length)).map((_, segment) => {
    const end = Math.min((segment + 1) * length, samples.length);
    let energy = 0;
    for (let index = segment * length; index < end; index++) {
      energy += (samples[index] - (subtracted ? subtracted[index] : 0)) ** 2;
    }
    return energy;
  });
}

/** Which energies lie within `rangeDb` of the greatest. */
export function findSpeech(energies: Float64Array, rangeDb = SPEECH_RANGE_DB): boolean[] {
  const threshold = energies.reduce((loudest, energy) => Math.max(loudest, energy), 0) * dbToPower(-rangeDb);
  return Array.from(energies, (energy) => energy > threshold);
}
