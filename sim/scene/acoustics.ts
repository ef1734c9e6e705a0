import { Random } from '../../src/dsp/random.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { drawMicrophones, type RealMicrophone } from '../microphone-errors.ts';
import { absorptionForRt60, CALIBRATION_PROBES, measureRt60 } from '../room/decay.ts';
import { impulseResponse, type Shoebox } from '../room/images.ts';
import { type Propagation, propagateAlong, propagateThrough, type Venue } from '../room/propagation.ts';
import { type Plan, type Route, routesOf } from './plan.ts';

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

/** An RT60 is met on average between the first source and a few of the microphones. */
function buildRoom(plan: Plan): Shoebox | undefined {
  const { room, site, sampleRate } = plan;
  const [source] = routesOf(plan).flatMap((route) => ('path' in route ? route.path : []));
  if (!room || !source) return undefined;
  const { size, responseSeconds, decaySeconds } = room;
  if ('absorption' in room) return { size, responseSeconds, absorption: room.absorption };
  const count = site.microphones.length;
  const probes = site.microphones.filter((_, index) => index % Math.ceil(count / CALIBRATION_PROBES) === 0);
  const measure = (absorption: number[]) => {
    const trial = { size, absorption, responseSeconds: decaySeconds };
    const times = probes.map((probe) => measureRt60(impulseResponse(trial, source, probe, sampleRate), sampleRate));
    return meanOf(times);
  };
  return { size, responseSeconds, absorption: absorptionForRt60(size, room.rt60, measure) };
}
