import { distanceBetween, type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { type Audio, allocateChannels, type Block, scale } from '../../src/dsp/audio.ts';
import { resample } from '../../src/dsp/resampler.ts';
import type { Transducer } from '../device/transducer.ts';
import { addFiltered } from '../filters.ts';
import { peak } from '../signals.ts';
import { glide, LEAD } from './arrivals.ts';
import { type Path, pathLength, placeAt } from './path.ts';
import { directColour, directResponse, reflectionsOf, responsesOf, type Space } from './responses.ts';

/** Where sound is picked up, and for how long. */
export interface Venue extends Space {
  microphones: readonly Transducer[];
  /** Samples in the scene. */
  length: number;
}

/** A source as it is at any place. */
export type SourceAt = (position: Position) => Transducer;

/** The way from one source to the microphones. */
export interface Propagation {
  /** One a microphone, from `LEAD` samples before time 0. For a moving source, those of its first place. */
  responses: Block;
  /** What the microphones hear. A signal longer than the scene began that much before it. */
  render(signal: Float32Array): Float32Array[];
  /** The same for the direct path to microphone 0 alone. */
  renderDirect(signal: Float32Array): Float32Array;
  /** The seconds that the direct path to microphone 0 takes, at a time in the scene. */
  delayAt(time: number): number;
}

/** A source nearer to a microphone than this many metres would be deafening under the 1/r law. */
export const MIN_DISTANCE = 0.01;
/** A moving source's reflections are computed at places at most this many metres apart. */
const STEP_METRES = 0.2;
const DIRECT_SOUND_SECONDS = 0.0025;

/** How many places along a path get reflections of their own. */
export function placeCount(path: Path): number {
  return Math.ceil(pathLength(path) / STEP_METRES) + 1;
}

/** From a source that rests or moves in the venue. */
export function propagateAlong(path: Path, sourceAt: SourceAt, venue: Venue): Propagation {
  const { room, microphones, sampleRate, length } = venue;
  const responses = responsesOf(venue, sourceAt(path[0]), microphones);
  const delayAt = (time: number) =>
    distanceBetween(placeAt(path, (time * sampleRate) / length), microphones[0].position) / SPEED_OF_SOUND;
  const count = placeCount(path);
  if (count === 1) {
    return {
      ...throughResponses(responses, directResponse(venue, sourceAt(path[0]), microphones[0]), length),
      delayAt,
    };
  }
  const places = Array.from({ length: count }, (_, place) => sourceAt(placeAt(path, place / (count - 1))));
  const direct = (signal: Float32Array, microphone: Transducer) =>
    coloured(
      movingDirect(signal, path, microphone.position, venue),
      places.map((place) => directColour(venue, place, microphone)),
    );
  return {
    responses,
    delayAt,
    renderDirect: (signal) => direct(signal, microphones[0]),
    render(signal) {
      const heard = microphones.map((microphone) => direct(signal, microphone));
      // The places' reflections are nearly uncorrelated, so the fade keeps their power.
      for (const { place, part, from } of room
        ? fades(signal, length, count, (share) => Math.cos((Math.PI / 2) * share))
        : []) {
        addResponses(heard, reflectionsOf(venue, places[place], microphones), part, from);
      }
      return heard;
    },
  };
}

/** Through measured responses. The direct path is the first peak of channel 0 that comes near its highest. */
export function propagateThrough(measured: Audio, { sampleRate, length }: Venue): Propagation {
  const responses = resample(measured, sampleRate).channels.map((samples) => {
    const response = new Float32Array(LEAD + samples.length);
    response.set(samples, LEAD);
    return response;
  });
  scale(responses, measured.sampleRate / sampleRate);
  const [first] = responses;
  const threshold = 0.4 * peak([first]);
  const arrival = first.findIndex(
    (value, index) => Math.abs(value) >= threshold && !(Math.abs(first[index + 1]) > Math.abs(value)),
  );
  const direct = first.slice(0, arrival + Math.round(DIRECT_SOUND_SECONDS * sampleRate));
  return { ...throughResponses(responses, direct, length), delayAt: () => (arrival - LEAD) / sampleRate };
}

function throughResponses(responses: Block, direct: Float32Array, length: number): Omit<Propagation, 'delayAt'> {
  const play = (filters: Block, signal: Float32Array) => {
    const heard = allocateChannels(filters.length, length);
    addResponses(heard, filters, signal, length - signal.length);
    return heard;
  };
  return {
    responses,
    render: (signal) => play(responses, signal),
    renderDirect: (signal) => play([direct], signal)[0],
  };
}

function addResponses(heard: Block, responses: Block, signal: Float32Array, start: number): void {
  const filters = responses.map((response) => [response]);
  addFiltered(heard, filters, [signal], start - LEAD);
}

function movingDirect(signal: Float32Array, path: Path, microphone: Position, venue: Venue): Float32Array {
  const { sampleRate, length } = venue;
  const start = length - signal.length;
  const heard = new Float32Array(length);
  glide(heard, signal, start, (index) => {
    const distance = Math.max(distanceBetween(placeAt(path, (start + index) / length), microphone), MIN_DISTANCE);
    return { delay: (distance * sampleRate) / SPEED_OF_SOUND, gain: 1 / distance };
  });
  return heard;
}

/** Fades from one place's filter to the next. They have no delay, so the fade keeps the amplitude. */
function coloured(signal: Float32Array, colours: (Float32Array | undefined)[]): Float32Array {
  if (!colours.some(Boolean)) return signal;
  const heard = new Float32Array(signal.length);
  for (const { place, part, from } of fades(signal, signal.length, colours.length, (share) => 1 - Math.abs(share))) {
    const taps = colours[place] ?? Float32Array.of(1);
    addFiltered([heard], [[taps]], [part], from - (taps.length >> 1));
  }
  return heard;
}

/** The signal around each of `count` places, weighted by the share of a leg, from −1 to 1, by which it is off that place. */
function* fades(signal: Float32Array, length: number, count: number, weight: (share: number) => number) {
  const early = signal.length - length;
  const leg = length / (count - 1);
  for (let place = 0; place < count; place++) {
    const from = place === 0 ? -early : Math.ceil((place - 1) * leg);
    const part = signal
      .subarray(early + from, early + Math.ceil((place + 1) * leg))
      .map((value, index) => value * weight(Math.max(from + index, 0) / leg - place));
    yield { place, part, from };
  }
}
