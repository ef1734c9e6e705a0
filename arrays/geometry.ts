/** x, y and z in metres. */
export type Position = readonly [number, number, number];

export function distanceBetween(a: Position, b: Position): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

export function dot(a: Position, b: Position): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** from + step × factor */
export function translate(from: Position, step: Position, factor = 1): Position {
  return [from[0] + step[0] * factor, from[1] + step[1] * factor, from[2] + step[2] * factor];
}

export function centroid(positions: readonly Position[]): Position {
  return positions.reduce((sum, position) => translate(sum, position, 1 / positions.length), [0, 0, 0]);
}

/** Every pair of positions, from the closest to the farthest. */
export function pairsByDistance(positions: readonly Position[]): { first: number; second: number; distance: number }[] {
  return positions
    .flatMap((position, second) =>
      positions.slice(0, second).map((other, first) => ({ first, second, distance: distanceBetween(other, position) })),
    )
    .sort((a, b) => a.distance - b.distance);
}

export function toRadians(degrees: number): number {
  return (degrees * Math.PI) / 180;
}

export function toDegrees(radians: number): number {
  return (radians * 180) / Math.PI;
}
