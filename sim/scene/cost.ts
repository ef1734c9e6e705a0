import { sumOf } from '../../src/dsp/sums.ts';
import { angleCount } from '../device/sphere.ts';
import { isOmni, SOURCE_PATTERNS } from '../device/transducer.ts';
import { mixingLength } from '../noise/diffuse.ts';
import { CROWD_SIZE } from '../noise/sources.ts';
import { OVERSAMPLING } from '../room/arrivals.ts';
import { bandsOf, inBand } from '../room/bands.ts';
import { CALIBRATION_PROBES, MAX_CALIBRATIONS } from '../room/decay.ts';
import { imageCount, type Shoebox, WALLS } from '../room/images.ts';
import { placeCount } from '../room/propagation.ts';
import { type Plan, type Route, routesOf } from './plan.ts';

/** Over all microphones. Rendering holds about four copies. */
const MAX_SAMPLES = 1e8;
/** A step is about the work of adding one image to a response, so this is a minute or two. */
const MAX_STEPS = 2e10;

/** Refuses, before anything is allocated, a scene that would take too much memory or time. */
export function checkCost(plan: Plan): void {
  const count = plan.site.microphones.length;
  if (count * plan.length > MAX_SAMPLES) {
    const longest = Math.floor(MAX_SAMPLES / count / plan.sampleRate);
    throw new RangeError(
      `The scene is too large: seconds must be at most ${longest} for ${count} microphones at ${plan.sampleRate} Hz.`,
    );
  }
  const boxes = boxesOf(plan);
  const responseLength = Math.max(0, ...boxes.map(({ responseSeconds }) => responseSeconds)) * plan.sampleRate;
  const [{ sphere }] = plan.site.microphones;
  const grids = sphere ? OVERSAMPLING * angleCount(sphere.radius, plan.sampleRate) : 0;
  if ((count * plan.talkers.length + grids) * responseLength > MAX_SAMPLES / 2) {
    throw new RangeError('The scene is too large: its impulse responses do not fit; lower room.responseSeconds.');
  }
  const costs = [
    {
      steps: roomSteps(plan, boxes),
      remedy: `${plan.room && 'rt60' in plan.room ? 'lower room.rt60 or' : 'let the walls absorb more, lower'} room.responseSeconds, or use fewer microphones or places`,
    },
    { steps: diffuseSteps(plan), remedy: 'for diffuse noise, use fewer microphones or seconds, or a lower sampleRate' },
    { steps: sourceSteps(plan), remedy: 'use fewer seconds, talkers or noises' },
  ];
  const excess = costs.reduce((sum, { steps }) => sum + steps, 0) / MAX_STEPS;
  if (excess <= 1) return;
  const { remedy } = costs.reduce((dearest, cost) => (cost.steps > dearest.steps ? cost : dearest));
  throw new RangeError(
    `The scene is too large: it takes ${Math.ceil(10 * excess) / 10} times the work allowed; ${remedy}.`,
  );
}

/** Before its walls are found, a room with an RT60 has as many octaves as any walls give it. */
function boxesOf({ room, sampleRate }: Plan): Shoebox[] {
  return room ? bandsOf({ absorption: WALLS.map(() => [1]), ...room }, sampleRate) : [];
}

function roomSteps(plan: Plan, boxes: Shoebox[]): number {
  const { room, site, sampleRate } = plan;
  if (!room) return 0;
  const steps = (responseSeconds: number, imageSteps = 1, angles = 1) =>
    imageSteps * imageCount({ size: room.size, responseSeconds }) + 30 * angles * responseSeconds * sampleRate;
  const [{ sphere }] = site.microphones;
  const angles = sphere ? angleCount(sphere.radius, sampleRate) : 1;
  const routeSteps = (route: Route) => {
    if (!('path' in route)) return 0;
    const { path, pattern = 'omni' } = route;
    const imageSteps = sphere ? 6 : pattern === 'omni' && site.microphones.every(isOmni) ? 1 : 2;
    const length = Math.max(boxes.length, [SOURCE_PATTERNS[pattern]].flat().length);
    const bands = Array.from({ length }, (_, band) => steps(inBand(boxes, band).responseSeconds, imageSteps, angles));
    return placeCount(path) * site.microphones.length * sumOf(bands);
  };
  const calibration = 'rt60' in room ? CALIBRATION_PROBES * MAX_CALIBRATIONS * steps(room.decaySeconds) : 0;
  return sumOf(routesOf(plan).map(routeSteps)) + calibration;
}

/** Mixing each pair, and an eigendecomposition at each frequency. */
function diffuseSteps({ site: { microphones }, noises, sampleRate, length }: Plan): number {
  const fields = noises.filter(({ route, field }) => !route && field !== 'sensor').length;
  const count = microphones.length;
  // Patterns make the matrices complex, and so twice as large.
  const modeSteps = (microphones.every(isOmni) ? 1 : 8) * (count + 200);
  return fields && fields * count ** 2 * (length / 4 + modeSteps * mixingLength(microphones, sampleRate));
}

function sourceSteps({ site, talkers, noises, loudspeakers, length }: Plan): number {
  const others = [...noises, ...loudspeakers];
  const voices = talkers.length + CROWD_SIZE * others.filter(({ kind }) => kind === 'babble').length;
  return 20 * length * (voices + site.microphones.length * (talkers.length + others.length));
}
