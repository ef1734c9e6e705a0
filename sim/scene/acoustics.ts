import { Random } from '../../src/dsp/random.js';
import { drawMicrophones, type RealMicrophone } from '../microphone-errors.js';
import { absorptionForRt60 } from '../room/decay.js';
import { impulseResponse, type Shoebox } from '../room/images.js';
import { type Propagation, propagateAlong, propagateThrough, type Venue } from '../room/propagation.js';
import type { Plan, Route } from './plan.js';

/** The room and the microphones of a scene, as built. */
export interface Acoustics {
  venue: Venue;
  microphones: RealMicrophone[];
  propagate(route: Route): Propagation;
}

export function buildAcoustics(plan: Plan, random = new Random(plan.seed).fork()): Acoustics {
  const { site, sampleRate, length, microphoneErrors = {} } = plan;
  const microphones = drawMicrophones(site.microphones, microphoneErrors, random);
  const venue = { room: buildRoom(plan), microphones: microphones.map(({ position }) => position), sampleRate, length };
  return {
    venue,
    microphones,
    propagate: (route) => ('rir' in route ? propagateThrough(route.rir, venue) : propagateAlong(route.path, venue)),
  };
}

/** An RT60 is met between the first source and microphone 0. */
function buildRoom({ room, site, talkers, noises, sampleRate }: Plan): Shoebox | undefined {
  const [source] = [...talkers, ...noises].flatMap(({ route }) => (route && 'path' in route ? route.path : []));
  if (!room || !source) return undefined;
  const { size, responseSeconds, decaySeconds } = room;
  if ('absorption' in room) return { size, responseSeconds, absorption: room.absorption };
  const respond = (absorption: number[]) =>
    impulseResponse({ size, absorption, responseSeconds: decaySeconds }, source, site.microphones[0], sampleRate);
  return { size, responseSeconds, absorption: absorptionForRt60(size, room.rt60, respond, sampleRate) };
}
