import type { MicrophoneArray } from './array.ts';
import { centroid, distanceBetween, dot, type Position, toDegrees, toRadians, translate } from './geometry.ts';

/** Metres a second, in air at 20 °C. */
export const SPEED_OF_SOUND = 343;

/** Where a source lies, seen from the centre of the microphones. */
export interface Direction {
  /** Anticlockwise from +x towards +y. */
  azimuthDeg: number;
  /** Up from the x-y plane; 0 by default. */
  elevationDeg?: number;
  /** Metres. With it the wave is spherical (near field), and without it plane. */
  distance?: number;
}

/** One complex number a microphone. */
export interface ComplexVector {
  re: Float64Array;
  im: Float64Array;
}

/** The vector of length 1 that points at a source. */
export function unitVector({ azimuthDeg, elevationDeg = 0 }: Direction): Position {
  const [azimuth, elevation] = [toRadians(azimuthDeg), toRadians(elevationDeg)];
  return [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
}

/** Where `target` lies, seen from `origin`, with an azimuth from 0 to 360. */
export function directionTo(origin: Position, target: Position): Required<Direction> {
  const [x, y, z] = translate(target, origin, -1);
  return {
    azimuthDeg: (toDegrees(Math.atan2(y, x)) + 360) % 360,
    elevationDeg: toDegrees(Math.atan2(z, Math.hypot(x, y))),
    distance: distanceBetween(origin, target),
  };
}

/** How many seconds after microphone 0 a sound reaches each microphone. */
export function arrivalDelays(array: MicrophoneArray, direction: Direction): Float64Array {
  const paths = pathLengths(array, direction);
  return paths.map((path) => (path - paths[0]) / SPEED_OF_SOUND);
}

/** What each microphone receives when microphone 0 receives 1: exp(−2πi f τ), weakened as 1/r in the near field. */
export function steeringVector(array: MicrophoneArray, direction: Direction, hz: number): ComplexVector {
  const paths = pathLengths(array, direction);
  const phase = (path: number) => (2 * Math.PI * hz * (paths[0] - path)) / SPEED_OF_SOUND;
  const gain = (path: number) => (direction.distance === undefined ? 1 : paths[0] / path);
  return {
    re: paths.map((path) => gain(path) * Math.cos(phase(path))),
    im: paths.map((path) => gain(path) * Math.sin(phase(path))),
  };
}

/** Metres from the source to each microphone; for a plane wave, from its front at the origin. */
function pathLengths({ microphones }: MicrophoneArray, direction: Direction): Float64Array {
  const { azimuthDeg, elevationDeg = 0, distance } = direction;
  if (!Number.isFinite(azimuthDeg) || !(Math.abs(elevationDeg) <= 90)) {
    throw new RangeError(
      `A direction needs an azimuth in degrees and an elevation from -90 to 90, but got ${azimuthDeg} and ${elevationDeg}.`,
    );
  }
  const towards = unitVector(direction);
  if (distance === undefined) return Float64Array.from(microphones, (position) => -dot(position, towards));
  if (!Number.isFinite(distance) || distance <= 0) {
    throw new RangeError(`A source's distance must be a number of metres above 0, but got ${distance}.`);
  }
  const source = translate(centroid(microphones), towards, distance);
  return Float64Array.from(microphones, (position) => distanceBetween(position, source));
}
