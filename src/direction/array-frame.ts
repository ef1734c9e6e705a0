import { centroid, dot, type Position, translate } from '../../arrays/index.ts';

/** Microphones that stray from a line or a plane by less than this share of their extent cannot tell its sides apart. */
const FLATNESS = 0.02;

const [X, Y, Z]: Position[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** Three axes at right angles, of which the microphones span the first `dimensions`. */
export interface ArrayFrame {
  dimensions: 1 | 2 | 3;
  axes: readonly [Position, Position, Position];
}

/** The axes that the microphones do not span point to the side that is reported: up if possible, else to +y, else to +x. */
export function frameOf(microphones: readonly Position[]): ArrayFrame {
  const centre = centroid(microphones);
  const offsets = microphones.map((position) => translate(position, centre, -1));
  const longest = (spanned: Position[]) =>
    offsets.map((offset) => without(offset, spanned)).reduce((a, b) => (length(b) > length(a) ? b : a));
  const tolerance = FLATNESS * 2 * length(longest([]));

  const along = unit(longest([]));
  const across = longest([along]);
  if (length(across) < tolerance) {
    const level = cross(Z, along);
    const side = length(level) < FLATNESS ? X : preferred(unit(level));
    return { dimensions: 1, axes: [along, side, cross(along, side)] };
  }
  const normal = preferred(cross(along, unit(across)));
  if (length(longest([along, unit(across)])) < tolerance) return { dimensions: 2, axes: [along, unit(across), normal] };
  return { dimensions: 3, axes: [X, Y, Z] };
}

function preferred(axis: Position): Position {
  const lean = [Z, Y, X].map((towards) => dot(axis, towards)).find((part) => Math.abs(part) > FLATNESS) ?? 1;
  return translate([0, 0, 0], axis, Math.sign(lean));
}

function without(vector: Position, axes: Position[]): Position {
  return axes.reduce((rest, axis) => translate(rest, axis, -dot(rest, axis)), vector);
}

function length(vector: Position): number {
  return Math.hypot(...vector);
}

function unit(vector: Position): Position {
  return translate([0, 0, 0], vector, 1 / length(vector));
}

function cross(a: Position, b: Position): Position {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}
