import { type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { type Complex, phasor, times, wavenumber } from '../complex.ts';
import { filterDesigner, filterLength } from '../filters.ts';

export interface Sphere {
  centre: Position;
  radius: number;
}

/** The series converges too slowly for a source that is nearer than this many radii. */
export const NEAREST_RADII = 1.2;
/** At 0 Hz the series is 0 / 0. */
const LEAST_KA = 1e-3;
/** The filters span this many radii, in which the wave that creeps round has died away. */
const FILTER_RADII = 32;
/** Between neighbouring angles, the shadow's delay then turns the highest frequency by about a third of a radian. */
const ANGLES_PER_KA = 2;

/**
 * The pressure on a rigid sphere, against that at its centre without it, as the weights of a Legendre series in the
 * cosine of the angle to the source (Rayleigh's solution, for any distance as Duda and Martens 1998 give it).
 */
export function sphereSeries(radius: number, hz: number, distance = Infinity): Complex[] {
  const ka = Math.max(wavenumber(hz) * radius, LEAST_KA);
  const radii = Math.max(distance / radius, NEAREST_RADII);
  const count = Math.ceil(ka + 4 * Math.cbrt(ka) + 3 + 7 / Math.log(radii));
  const [surface, source] = [hankels(ka, count), hankels(ka * radii, count)];
  return surface.slice(1).map(([re, im], order) => {
    const [slopeRe, slopeIm] = [re, im].map((part, at) => surface[order][at] - ((order + 1) / ka) * part);
    const size = Math.hypot(slopeRe, slopeIm);
    const ratio = times(source[order + 1], [slopeRe / size / size, -slopeIm / size / size]);
    return times(ratio, phasor(ka, -(2 * order + 1) / ka));
  });
}

export function legendreSum(weights: readonly Complex[], cosine: number): Complex {
  let [re, im, last, value] = [0, 0, 0, 1];
  for (let order = 0; order < weights.length; order++) {
    re += value * weights[order][0];
    im += value * weights[order][1];
    const next = ((2 * order + 1) * cosine * value - order * last) / (order + 1);
    last = value;
    value = next;
  }
  return [re, im];
}

export function sphereFilterLength(radius: number, sampleRate: number): number {
  return filterLength((FILTER_RADII * radius) / SPEED_OF_SOUND, sampleRate);
}

/** How many angles `sphereFilters` has. */
export function angleCount(radius: number, sampleRate: number): number {
  return Math.max(7, Math.ceil(ANGLES_PER_KA * wavenumber(sampleRate / 2) * radius) + 1);
}

/** What the sphere does to a plane wave at a microphone, at equal steps from 0° to 180° off the way that it faces. */
export function sphereFilters(radius: number, sampleRate: number): Float32Array[] {
  const [length, count] = [sphereFilterLength(radius, sampleRate), angleCount(radius, sampleRate)];
  const frequencies = Array.from({ length: length / 2 + 1 }, (_, bin) => (bin * sampleRate) / length);
  const series = frequencies.map((hz) => sphereSeries(radius, hz));
  const design = filterDesigner(length);
  return Array.from({ length: count }, (_, step) => {
    const cosine = Math.cos((Math.PI * step) / (count - 1));
    return design((bin) =>
      times(legendreSum(series[bin], cosine), phasor(-wavenumber(frequencies[bin]) * radius * cosine)),
    );
  });
}

/** The outgoing spherical Hankel functions of the orders from −1 on, divided by exp(−ix) / x. */
function hankels(x: number, count: number): Complex[] {
  const values: Complex[] = [
    [1, 0],
    [0, 1],
  ];
  for (let order = 0; order < count - 1; order++) {
    const [older, last] = values.slice(-2);
    const factor = (2 * order + 1) / x;
    values.push([factor * last[0] - older[0], factor * last[1] - older[1]]);
  }
  return values;
}
