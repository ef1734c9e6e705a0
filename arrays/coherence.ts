import type { MicrophoneArray } from './array.ts';
import { distanceBetween, type Position } from './geometry.ts';
import { SPEED_OF_SOUND } from './steering.ts';

/** Noise that comes equally from all directions, or from all directions in the x-y plane. */
export type DiffuseField = 'spherical' | 'cylindrical';

/**
 * The coherence between each two microphones in a diffuse field: sin(kd)/kd if it is spherical, and J0(kd) over the
 * horizontal distance if it is cylindrical (Habets, Cohen and Gannot 2008).
 */
export function diffuseCoherence(array: MicrophoneArray, hz: number, field: DiffuseField = 'spherical'): number[][] {
  const wavenumber = (2 * Math.PI * Math.abs(hz)) / SPEED_OF_SOUND;
  const between = (a: Position, b: Position) =>
    field === 'spherical'
      ? sinc(wavenumber * distanceBetween(a, b))
      : besselJ0(wavenumber * Math.hypot(a[0] - b[0], a[1] - b[1]));
  return array.microphones.map((a) => array.microphones.map((b) => between(a, b)));
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(x) / x;
}

/** The mean of cos(x sin θ) over a quarter turn. The midpoint rule is exact to rounding with this many points. */
function besselJ0(x: number): number {
  const count = Math.ceil(x / 3) + 6;
  let sum = 0;
  for (let point = 0.5; point < count; point++) sum += Math.cos(x * Math.sin((Math.PI / 2) * (point / count)));
  return sum / count;
}
