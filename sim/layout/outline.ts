/** x and y in metres. */
export type Point = readonly [number, number];

/** Where microphones may lie: a circle or a rectangle around the origin, or any polygon. In metres. */
export type Outline =
  { radius: number } | { width: number; height: number } | { corners: readonly (readonly number[])[] };

/** An outline, ready for a search. */
export interface Region {
  /** The least and the greatest corner of the box around it. */
  bounds: readonly [Point, Point];
  nearestEdge(point: Point): Point;
  contains(point: Point): boolean;
}

const MAX_METRES = 7;
const MAX_CORNERS = 128;
const CENTRE_STEPS = 60;

export function regionOf(outline: Outline): Region {
  const checked = (metres: number) => {
    if (metres > 0 && metres <= MAX_METRES) return metres;
    throw new RangeError(`An outline is above 0 and at most ${MAX_METRES} m across, but this one is ${metres} m.`);
  };
  if ('radius' in Object(outline)) return circle(checked(2 * (outline as { radius: number }).radius) / 2);
  const region = polygon(cornersOf(outline));
  for (const axis of [0, 1]) checked(region.bounds[1][axis] - region.bounds[0][axis]);
  return region;
}

/** The point itself, or the nearest that is inside. */
export function within(region: Region, point: Point): Point {
  return region.contains(point) ? point : region.nearestEdge(point);
}

export function separation(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** The largest circle inside, on a grid of centres; of equal ones, that nearest to the middle. */
export function largestCircle(region: Region): { centre: Point; radius: number } {
  const [low, high] = region.bounds;
  const at = (x: number, y: number): Point => [low[0] + x * (high[0] - low[0]), low[1] + y * (high[1] - low[1])];
  const shares = Array.from({ length: CENTRE_STEPS + 1 }, (_, step) => step / CENTRE_STEPS);
  return shares
    .flatMap((x) => shares.map((y) => at(x, y)))
    .filter(region.contains)
    .sort((a, b) => separation(a, at(0.5, 0.5)) - separation(b, at(0.5, 0.5)))
    .map((centre) => ({ centre, radius: separation(centre, region.nearestEdge(centre)) }))
    .reduce((best, circle) => (circle.radius > best.radius + 1e-9 ? circle : best), { centre: low, radius: 0 });
}

/** The longer of the chords along x and along y through a point inside. */
export function longerChord(region: Region, through: Point): [Point, Point] {
  const end = (axis: number, sense: number) => {
    // No edge is nearer than the nearest, so a step just short of it never leaves.
    let point = through;
    for (let step = 0; step < 1000; step++) {
      const room = 0.99 * sense * separation(point, region.nearestEdge(point));
      if (Math.abs(room) < 1e-12) break;
      point = axis === 0 ? [point[0] + room, point[1]] : [point[0], point[1] + room];
    }
    return point;
  };
  const [across, along] = [0, 1].map((axis): [Point, Point] => [end(axis, -1), end(axis, 1)]);
  return separation(...along) > separation(...across) + 1e-9 ? along : across;
}

function cornersOf(outline: Outline): Point[] {
  const { corners, width, height } = Object(outline);
  if (corners === undefined && width > 0 && height > 0) {
    return [-1, 1, 1, -1].map((x, corner) => [(x * width) / 2, ((corner < 2 ? -1 : 1) * height) / 2]);
  }
  const isCorner = (corner: number[]) => Number.isFinite(corner?.[0]) && Number.isFinite(corner[1]) && !corner[2];
  if (Array.isArray(corners) && corners.length >= 3 && corners.length <= MAX_CORNERS && corners.every(isCorner))
    return corners;
  throw new RangeError(
    `An outline is { radius }, { width, height }, or { corners } with 3 to ${MAX_CORNERS} points [x, y].`,
  );
}

function circle(radius: number): Region {
  return {
    bounds: [
      [-radius, -radius],
      [radius, radius],
    ],
    contains: ([x, y]) => Math.hypot(x, y) <= radius,
    nearestEdge: ([x, y]) => [radius * Math.cos(Math.atan2(y, x)), radius * Math.sin(Math.atan2(y, x))],
  };
}

function polygon(corners: readonly Point[]): Region {
  const edges = corners.map((corner, index) => [corner, corners[(index + 1) % corners.length]]);
  const extreme = (pick: typeof Math.min): Point => [
    pick(...corners.map(([x]) => x)),
    pick(...corners.map(([, y]) => y)),
  ];
  const onEdge = ([[ax, ay], [bx, by]]: Point[], [x, y]: Point): Point => {
    const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2);
    const share = Math.max(0, Math.min(1, along || 0));
    return [ax + share * (bx - ax), ay + share * (by - ay)];
  };
  return {
    bounds: [extreme(Math.min), extreme(Math.max)],
    contains: ([x, y]) =>
      edges.filter(([[ax, ay], [bx, by]]) => ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)).length %
        2 ===
      1,
    nearestEdge: (point) =>
      edges.map((edge) => onEdge(edge, point)).reduce((a, b) => (separation(b, point) < separation(a, point) ? b : a)),
  };
}
