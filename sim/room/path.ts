import { distanceBetween, type Position, translate } from '../../arrays/index.ts';

/** Straight lines between places, walked at a steady pace over the whole scene. One place is a source at rest. */
export type Path = readonly Position[];

export function pathLength(path: Path): number {
  return path.slice(1).reduce((sum, place, index) => sum + distanceBetween(path[index], place), 0);
}

/** The place after that share of the way, which stays at the ends outside 0 to 1. */
export function placeAt(path: Path, share: number): Position {
  let left = Math.max(share, 0) * pathLength(path);
  for (let leg = 1; leg < path.length; leg++) {
    const length = distanceBetween(path[leg - 1], path[leg]);
    if (left < length) return translate(path[leg - 1], translate(path[leg], path[leg - 1], -1), left / length);
    left -= length;
  }
  return path[path.length - 1];
}
