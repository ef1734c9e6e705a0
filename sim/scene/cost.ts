import { sumOf } from '../../src/dsp/sums.ts';
import { mixingLength } from '../noise/diffuse.ts';
import { CROWD_SIZE } from '../noise/sources.ts';
import { CALIBRATION_PROBES, MAX_CALIBRATIONS } from '../room/decay.ts';
import { imageCount } from '../room/images.ts';
import { placeCount } from '../room/propagation.ts';
import { type Plan, routesOf } from './plan.ts';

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
  if (count * plan.talkers.length * (plan.room?.responseSeconds ?? 0) * plan.sampleRate > MAX_SAMPLES / 2) {
    throw new RangeError('The scene is too large: its impulse responses do not fit; lower room.responseSeconds.');
  }
  const costs = [
    { steps: roomSteps(plan), remedy: 'lower room.rt60 or room.responseSeconds, or use fewer microphones or places' },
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

function roomSteps(plan: Plan): number {
  const { room, site, sampleRate } = plan;
  if (!room) return 0;
  const steps = (responseSeconds: number) =>
    imageCount({ size: room.size, responseSeconds }) + 30 * responseSeconds * sampleRate;
  const places = routesOf(plan).map((route) => ('path' in route ? placeCount(route.path) : 0));
  const responses = sumOf(places) * site.microphones.length;
  return (
    responses * steps(room.responseSeconds) +
    ('rt60' in room ? CALIBRATION_PROBES * MAX_CALIBRATIONS * steps(room.decaySeconds) : 0)
  );
}

/** Mixing each pair, and an eigendecomposition at each frequency. */
function diffuseSteps({ array, noises, sampleRate, length }: Plan): number {
  const fields = noises.filter(({ route, field }) => !route && field !== 'sensor').length;
  const count = array.microphones.length;
  return fields && fields * count ** 2 * (length / 4 + (count + 200) * mixingLength(array, sampleRate));
}

function sourceSteps({ site, talkers, noises, loudspeakers, length }: Plan): number {
  const others = [...noises, ...loudspeakers];
  const voices = talkers.length + CROWD_SIZE * others.filter(({ kind }) => kind === 'babble').length;
  return 20 * length * (voices + site.microphones.length * (talkers.length + others.length));
}
