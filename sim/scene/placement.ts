import { centroid, distanceBetween, type Position, translate, unitVector } from '../../arrays/index.ts';
import { NEAREST_RADII } from '../device/sphere.ts';
import { rotate, type Transducer, transducersOf } from '../device/transducer.ts';
import type { Path } from '../room/path.ts';
import { MIN_DISTANCE } from '../room/propagation.ts';
import type { Place } from './scene.ts';
import { type CheckedPlacement, type CheckedScene, checkExclusive } from './schema.ts';

/** The space that sources are put in. */
export interface Site {
  /** Of the room, if there is one. */
  size?: Position;
  centre: Position;
  microphones: readonly Transducer[];
}

const FREE_FIELD_DISTANCE = 5;
const ROOM_DISTANCE = 1.5;
const DIRECTION_KEYS = ['azimuthDeg', 'elevationDeg', 'distance'] as const;
export const PLACEMENT_KEYS = [...DIRECTION_KEYS, 'position', 'path', 'rir'] as const;

/** Puts the array into the room. The default avoids the middle, where reflections would coincide. */
export function placeArray({ array, room, arrayOrientation = {} }: CheckedScene): Site {
  const ownCentre = centroid(array.microphones);
  const size = room?.size;
  const centre =
    room?.arrayPosition ?? (size ? [0.47 * size[0], 0.42 * size[1], Math.min(1.2, 0.43 * size[2])] : ownCentre);
  const put = (place: Position) => translate(centre, rotate(translate(place, ownCentre, -1), arrayOrientation));
  const microphones = transducersOf(array).map(({ position, omni, facing, sphere }) => ({
    position: put(position),
    omni,
    facing: rotate(facing, arrayOrientation),
    sphere: sphere && { ...sphere, centre: put(sphere.centre) },
  }));
  microphones.forEach(({ position }, index) => {
    if (size && !isInside(position, size))
      throw outside(`room.arrayPosition puts microphone ${index} at`, position, size);
  });
  return { size, centre, microphones };
}

/** The places of a source that has no measured responses. */
export function placeSource(placement: CheckedPlacement, field: string, azimuthDeg: number, site: Site): Path {
  if (!placement.path) return [locatePlace(placement, field, azimuthDeg, site)];
  return placement.path.map((place, index) => locatePlace(place, `${field}.path[${index}]`, azimuthDeg, site));
}

function locatePlace(place: Place, field: string, defaultAzimuthDeg: number, site: Site): Position {
  checkExclusive(place, field, 'position', DIRECTION_KEYS);
  const position = place.position ?? alongDirection(place, field, defaultAzimuthDeg, site);
  if (site.size && !isInside(position, site.size)) throw outside(`${field}.position is`, position, site.size);
  const touched = site.microphones.findIndex(
    (microphone) => distanceBetween(microphone.position, position) < MIN_DISTANCE,
  );
  if (touched >= 0) {
    throw new RangeError(`${field} is on microphone ${touched}; keep it at least ${MIN_DISTANCE} m away.`);
  }
  const [{ sphere }] = site.microphones;
  if (sphere && distanceBetween(sphere.centre, position) < NEAREST_RADII * sphere.radius) {
    throw new RangeError(`${field} is in or at the sphere; keep it ${NEAREST_RADII} radii from its centre.`);
  }
  return position;
}

function alongDirection(place: Place, field: string, defaultAzimuthDeg: number, { size, centre }: Site): Position {
  const towards = unitVector({ azimuthDeg: place.azimuthDeg ?? defaultAzimuthDeg, elevationDeg: place.elevationDeg });
  if (!size) return translate(centre, towards, place.distance ?? FREE_FIELD_DISTANCE);
  const wall = Math.min(
    ...towards.map((cosine, axis) => (cosine > 0 ? size[axis] - centre[axis] : centre[axis]) / Math.abs(cosine)),
  );
  const { distance = Math.min(ROOM_DISTANCE, 0.75 * wall) } = place;
  if (distance >= wall) {
    const limit = Math.floor(100 * wall) / 100;
    throw new RangeError(
      `${field}.distance must be below ${limit} m in that direction, but is ${distance}, which is outside the room.`,
    );
  }
  return translate(centre, towards, distance);
}

function isInside(position: Position, size: Position): boolean {
  return position.every((value, axis) => value > 0 && value < size[axis]);
}

function outside(subject: string, position: Position, [x, y, z]: Position): RangeError {
  const rounded = position.map((value) => Number(value.toFixed(3))).join(', ');
  return new RangeError(
    `${subject} [${rounded}], outside the room; x must lie between 0 and ${x}, y between 0 and ${y}, and z between 0 and ${z}.`,
  );
}
