import { unitVector } from '../../arrays/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { heading, omniAt, SOURCE_PATTERNS } from '../device/transducer.ts';
import { drawMicrophones, type RealMicrophone } from '../microphone-errors.ts';
import { bandsOf, type Enclosure } from '../room/bands.ts';
import { absorptionForRt60, CALIBRATION_PROBES, measureRt60 } from '../room/decay.ts';
import { type Propagation, propagateAlong, propagateThrough, type SourceAt, type Venue } from '../room/propagation.ts';
import { responsesOf } from '../room/responses.ts';
import { type Plan, type Route, routesOf } from './plan.ts';

/** The room and the microphones of a scene, as built. */
export interface Acoustics {
  venue: Venue;
  enclosure?: Enclosure;
  microphones: RealMicrophone[];
  propagate(route: Route): Propagation;
}

export function buildAcoustics(plan: Plan, random = new Random(plan.seed).fork()): Acoustics {
  const { site, sampleRate, length, microphoneErrors = {} } = plan;
  const microphones = drawMicrophones(site.microphones, microphoneErrors, random);
  const enclosure = buildRoom(plan);
  const room = enclosure && bandsOf(enclosure, sampleRate);
  const venue = { room, humidityPercent: enclosure?.humidityPercent, microphones, sampleRate, length };
  const propagate = (route: Route) => {
    if ('rir' in route) return propagateThrough(route.rir, venue);
    const { path, pattern = 'omni', facing } = route;
    const sourceAt: SourceAt = (position) => ({
      position,
      omni: [SOURCE_PATTERNS[pattern]].flat(),
      facing: facing ? unitVector(facing) : heading(position, site.centre),
    });
    return propagateAlong(path, sourceAt, venue);
  };
  return { venue, enclosure, microphones, propagate };
}

/** An RT60 is met on average between the first source and a few of the microphones, all omni and without the air. */
function buildRoom(plan: Plan): Enclosure | undefined {
  const { room, site, sampleRate } = plan;
  const [source] = routesOf(plan).flatMap((route) => ('path' in route ? route.path : []));
  if (!room || !source) return undefined;
  if (!('rt60' in room)) return room;
  const step = Math.ceil(site.microphones.length / CALIBRATION_PROBES);
  const probes = site.microphones.filter((_, index) => index % step === 0).map(({ position }) => omniAt(position));
  const measure = (absorption: number[]) => {
    const trial = { size: room.size, absorption, responseSeconds: room.decaySeconds };
    const responses = responsesOf({ room: [trial], sampleRate }, omniAt(source), probes);
    return meanOf(responses.map((response) => measureRt60(response, sampleRate)));
  };
  return { ...room, absorption: absorptionForRt60(room.size, room.rt60, measure).map((share) => [share]) };
}
