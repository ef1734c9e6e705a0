import { distanceBetween, type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { type Audio, allocateChannels, type Block, scale } from '../../src/dsp/audio.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { addFiltered } from '../filters.ts';
import { padded, peak } from '../signals.ts';
import { glide, LEAD } from './arrivals.ts';
import { impulseResponse, reflections, type Shoebox } from './images.ts';
import { type Path, pathLength, placeAt } from './path.ts';

/** Where sound is picked up, and for how long. */
export interface Venue {
  room?: Shoebox;
  microphones: readonly Position[];
  sampleRate: number;
  /** Samples in the scene. */
  length: number;
}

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
export function propagateAlong(path: Path, venue: Venue): Propagation {
  const { room, microphones, sampleRate, length } = venue;
  const responses = padded(microphones.map((microphone) => impulseResponse(room, path[0], microphone, sampleRate)));
  const delayAt = (time: number) =>
    distanceBetween(placeAt(path, (time * sampleRate) / length), microphones[0]) / SPEED_OF_SOUND;
  if (placeCount(path) === 1) {
    const direct = impulseResponse(undefined, path[0], microphones[0], sampleRate);
    return { ...throughResponses(responses, direct, length), delayAt };
  }
  return {
    responses,
    delayAt,
    renderDirect: (signal) => movingDirect(signal, path, microphones[0], venue),
    render(signal) {
      const heard = microphones.map((microphone) => movingDirect(signal, path, microphone, venue));
      if (room) addMovingReflections(heard, signal, path, room, venue);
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

/** Fades from one place's reflections to the next. They are nearly uncorrelated, so the fade keeps their power. */
function addMovingReflections(heard: Block, signal: Float32Array, path: Path, room: Shoebox, venue: Venue): void {
  const { microphones, sampleRate, length } = venue;
  const early = signal.length - length;
  const legCount = placeCount(path) - 1;
  const leg = length / legCount;
  for (let place = 0; place <= legCount; place++) {
    const from = place === 0 ? -early : Math.ceil((place - 1) * leg);
    const part = signal
      .subarray(early + from, early + Math.ceil((place + 1) * leg))
      .map((value, index) => value * Math.cos((Math.PI / 2) * (Math.max(from + index, 0) / leg - place)));
    const source = placeAt(path, place / legCount);
    const responses = microphones.map((microphone) => reflections(room, source, microphone, sampleRate));
    addResponses(heard, responses, part, from);
  }
}
