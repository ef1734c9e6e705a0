import {
  aperture,
  type Direction,
  directionTo,
  dot,
  type MicrophoneArray,
  SPEED_OF_SOUND,
  toDegrees,
  translate,
  unitVector,
} from '../../arrays/index.ts';
import { frameOf } from '../../src/direction/array-frame.ts';
import { parabolicOffset } from '../../src/dsp/parabola.ts';
import type { Look } from './fixed-beams.ts';

/** The aliasing limit is searched up to here. */
const HIGHEST_ALIASING_HZ = 20_000;
const RAY_COUNT = 180;
const STEPS_PER_LOBE = 16;

/** 1 for a line, 2 for a plane, and 3 for an array that tells all directions apart. */
export function dimensionsOf({ microphones }: MicrophoneArray): number {
  return microphones.length === 1 ? 0 : frameOf(microphones).dimensions;
}

/** The direction that a line or a plane of microphones cannot tell from this one. It may be the same. */
export function mirrorOf(array: MicrophoneArray, look: Look): Required<Look> {
  const dimensions = dimensionsOf(array);
  let towards = unitVector(look);
  if (dimensions === 1 || dimensions === 2) {
    const blind = frameOf(array.microphones).axes[dimensions];
    towards = translate(towards, blind, -2 * dot(towards, blind));
  }
  const { azimuthDeg, elevationDeg } = directionTo([0, 0, 0], towards);
  return { azimuthDeg, elevationDeg };
}

/** The error in azimuth, counting a mirror image as right. For a line it is the error in the angle to its axis. */
export function directionErrorDeg(array: MicrophoneArray, found: Direction, truth: Direction): number {
  if (dimensionsOf(array) === 1) {
    const [axis] = frameOf(array.microphones).axes;
    const angle = (direction: Direction) => Math.acos(Math.max(-1, Math.min(1, dot(unitVector(direction), axis))));
    return toDegrees(Math.abs(angle(found) - angle(truth)));
  }
  const gap = ({ azimuthDeg }: Look) => Math.abs(((found.azimuthDeg - azimuthDeg + 540) % 360) - 180);
  return Math.min(gap(truth), gap(mirrorOf(array, truth)));
}

/**
 * The lowest frequency at which a delay-and-sum beam, steered anywhere in the array's plane, has a grating lobe that
 * peaks within 3 dB of the main one. That is c / 2d for a uniform line or grid, and Infinity if there is none in hearing.
 */
export function aliasingLimitHz(array: MicrophoneArray): number {
  const dimensions = dimensionsOf(array);
  if (dimensions === 0) return Infinity;
  const [first, second] = frameOf(array.microphones).axes;
  const stepHz = SPEED_OF_SOUND / (2 * aperture(array) * STEPS_PER_LOBE);
  let earliest = { rise: Math.ceil(HIGHEST_ALIASING_HZ / stepHz), summit: Infinity };
  for (let ray = 0; ray < (dimensions === 1 ? 1 : RAY_COUNT); ray++) {
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part((Math.PI * ray) / RAY_COUNT));
    // Two opposite directions differ most, so they are the first to be confused.
    const turns = array.microphones.map(
      (place) => (4 * Math.PI * stepHz * (cos * dot(place, first) + sin * dot(place, second))) / SPEED_OF_SOUND,
    );
    const lobe = secondLobe(turns, earliest.rise);
    if (lobe && lobe.rise < earliest.rise) earliest = lobe;
  }
  return earliest.summit * stepHz;
}

/** Turns each microphone's phasor step by step, until the power of their mean has come back above a half and peaked. */
function secondLobe(turns: readonly number[], latestRise: number): { rise: number; summit: number } | undefined {
  const [cos, sin] = [Math.cos, Math.sin].map((part) => Float64Array.from(turns, part));
  const [re, im] = [cos.slice(), sin.slice()];
  let rise = Infinity;
  for (let step = 1, older = 1, last = 1; step <= latestRise + 1 || rise < Infinity; step++) {
    let sumRe = 0;
    let sumIm = 0;
    for (let index = 0; index < re.length; index++) {
      const before = re[index];
      sumRe += before;
      sumIm += im[index];
      re[index] = before * cos[index] - im[index] * sin[index];
      im[index] = before * sin[index] + im[index] * cos[index];
    }
    const power = (sumRe ** 2 + sumIm ** 2) / re.length ** 2;
    if (last < 0.5 && power >= 0.5) rise = step - (power - 0.5) / (power - last);
    if (rise < Infinity && power <= last) return { rise, summit: step - 1 + parabolicOffset(older, last, power) };
    older = last;
    last = power;
  }
  return undefined;
}
