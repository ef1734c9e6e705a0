import type { Audio } from '../../src/dsp/audio.ts';
import { INDEPENDENT_SECONDS } from '../noise/sources.ts';
import { type Path, pathLength } from '../room/path.ts';
import { MAX_SECONDS } from '../voice/voice.ts';
import { PLACEMENT_KEYS, placeArray, placeSource, type Site } from './placement.ts';
import { type PlannedRoom, planRoom } from './room.ts';
import type { Scene, Timing } from './scene.ts';
import { type CheckedPlacement, type CheckedScene, checkExclusive, checkScene } from './schema.ts';

/** A scene whose fields agree with each other, with every default filled in. Nothing is rendered yet. */
export interface Plan extends Omit<CheckedScene, 'room' | 'talkers' | 'noises' | 'loudspeakers'> {
  /** Samples. */
  length: number;
  site: Site;
  room?: PlannedRoom;
  talkers: PlannedTalker[];
  noises: PlannedNoise[];
  loudspeakers: PlannedLoudspeaker[];
}

/** How a source reaches the array: from places, or through measured responses. */
export type Route = ({ path: Path } & Pick<CheckedPlacement, 'pattern' | 'facing'>) | { rir: Audio };

export type PlannedTalker = CheckedScene['talkers'][number] & { route: Route };

/** Only a point noise has a route. */
export type PlannedNoise = CheckedScene['noises'][number] & { route?: Route };

export type PlannedLoudspeaker = Omit<CheckedScene['loudspeakers'][number], 'moved'> & {
  route: Route;
  moved?: { time: number; route: Route };
};

const DEFAULT_SECONDS = 10;
/** Sources without a direction stand this far apart, talkers from 60° on, noises from 160° and loudspeakers from 270°. */
const AZIMUTH_STEP_DEG = 70;
const LOUDSPEAKER_DISTANCE = 0.2;
const MAX_SPEED = 30;

export function planScene(description: Scene): Plan {
  const scene = checkScene(description);
  const { seconds = naturalSeconds(scene) } = scene;
  const site = placeArray(scene);
  const route = (placement: CheckedPlacement, field: string, azimuthDeg: number) =>
    planRoute(placement, field, azimuthDeg, site, seconds);

  const talkers = scene.talkers.map((talker, index) => {
    const field = `talkers[${index}]`;
    checkExclusive(talker, field, 'speech', ['voice']);
    checkTiming(talker, field, seconds);
    if (talker.labels && !talker.speech)
      throw new RangeError(`${field} has labels but no speech; give both or neither.`);
    return { ...talker, route: route(talker, field, 60 + AZIMUTH_STEP_DEG * index) };
  });
  const noises = scene.noises.map((noise, index) => {
    const field = `noises[${index}]`;
    checkExclusive(noise, field, 'recording', ['kind']);
    if (!isPoint(noise, field, site)) return noise;
    return { ...noise, route: route(noise, field, 160 + AZIMUTH_STEP_DEG * index) };
  });
  const loudspeakers = scene.loudspeakers.map(({ moved, ...loudspeaker }, index) => {
    const field = `loudspeakers[${index}]`;
    checkExclusive(loudspeaker, field, 'playback', ['kind', 'voice']);
    checkTiming(loudspeaker, field, seconds);
    const {
      pattern,
      facing,
      azimuthDeg = 270 + AZIMUTH_STEP_DEG * index,
      distance = LOUDSPEAKER_DISTANCE,
    } = loudspeaker;
    const near = (place: CheckedPlacement, name: string) =>
      route(
        place.position || place.path || place.rir ? place : { ...place, distance: place.distance ?? distance },
        name,
        azimuthDeg,
      );
    return {
      ...loudspeaker,
      route: near(loudspeaker, field),
      moved: moved && { time: moved.time, route: near({ ...moved, pattern, facing }, `${field}.moved`) },
    };
  });
  const length = Math.max(1, Math.round(seconds * scene.sampleRate));
  return { ...scene, length, site, room: scene.room && planRoom(scene.room), talkers, noises, loudspeakers };
}

/** The ways from all sources that have a place. */
export function routesOf({ talkers, noises, loudspeakers }: Plan): Route[] {
  const moved = loudspeakers.flatMap(({ moved }) => moved ?? []);
  return [...talkers, ...noises, ...loudspeakers, ...moved].flatMap(({ route }) => route ?? []);
}

/** Until the last given turn or recording ends; without any, 10 s from the last start. */
function naturalSeconds({ talkers }: CheckedScene): number {
  const ends = talkers.map(
    ({ start = 0, turns, speech }) => turns?.at(-1)?.[1] ?? (speech ? start + secondsOf(speech) : 0),
  );
  const lastStart = Math.max(...talkers.map(({ start = 0 }) => start));
  const lastEnd = Math.max(...ends);
  return Math.min(lastEnd > lastStart ? lastEnd : lastStart + DEFAULT_SECONDS, MAX_SECONDS);
}

function checkTiming(timing: Timing, field: string, seconds: number): void {
  checkExclusive(timing, field, 'turns', ['start']);
  const { turns = [], start = turns[0]?.[0] } = timing;
  if (start >= seconds) throw new RangeError(`${field} starts at ${start} s, when the scene is over; raise seconds.`);
  const wrong = turns.findIndex(([start, end], index) => end <= start || start < turns[index - 1]?.[1]);
  if (wrong < 0) return;
  throw new RangeError(
    `${field}.turns[${wrong}] is [${turns[wrong].join(', ')}], but a turn is [start, end] and follows the one before.`,
  );
}

function planRoute(placement: CheckedPlacement, field: string, azimuthDeg: number, site: Site, seconds: number): Route {
  checkExclusive(placement, field, 'rir', [...PLACEMENT_KEYS, 'pattern', 'facing']);
  checkExclusive(placement, field, 'path', PLACEMENT_KEYS);
  const { rir, pattern, facing } = placement;
  if (facing && !pattern) throw new RangeError(`${field} has a facing but no pattern; add one, such as "speech".`);
  if (rir) {
    const [given, needed] = [rir.channels.length, site.microphones.length];
    if (given === needed) return { rir };
    throw new RangeError(`${field}.rir must have ${needed} channels, one a microphone, but has ${given}.`);
  }
  const path = placeSource(placement, field, azimuthDeg, site);
  const speed = pathLength(path) / seconds;
  if (speed <= MAX_SPEED) return { path, pattern, facing };
  throw new RangeError(
    `${field}.path takes ${speed.toFixed(0)} m/s, but the limit is ${MAX_SPEED}; shorten it or lengthen the scene.`,
  );
}

function isPoint(noise: CheckedScene['noises'][number], field: string, { microphones }: Site): boolean {
  const placedBy = ([...PLACEMENT_KEYS, 'pattern', 'facing'] as const).find((key) => noise[key] !== undefined);
  if (noise.field === 'point' || (!noise.field && (placedBy || noise.kind === 'talker'))) return true;
  if (placedBy) {
    throw new RangeError(`${field}.${placedBy} needs the field "point", since ${noise.field} noise has no place.`);
  }
  const needed = microphones.length * INDEPENDENT_SECONDS;
  if (noise.recording && secondsOf(noise.recording) < needed) {
    throw new RangeError(
      `${field}.recording must last at least ${needed} s, so that each microphone gets its own part.`,
    );
  }
  return false;
}

function secondsOf({ sampleRate, channels }: Audio): number {
  return channels[0].length / sampleRate;
}
