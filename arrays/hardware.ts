import type { Position } from './geometry.ts';
import type { Direction } from './steering.ts';

/** Each pattern's p in the gain p + (1 − p) cos θ. */
export const PATTERNS = {
  omni: 1,
  subcardioid: 0.7,
  cardioid: 0.5,
  supercardioid: 0.366,
  hypercardioid: 0.25,
  'figure-of-eight': 0,
} as const;

/** A microphone's directivity. */
export type Pattern = keyof typeof PATTERNS;

/** Where something points. */
export type Facing = Omit<Direction, 'distance'>;

/** What the simulator and the layout measures know of an array beyond its positions. */
export interface Hardware {
  /** Of all microphones, or of each; `omni` by default. */
  pattern?: Pattern | readonly Pattern[];
  /** Of all, or of each. By default they face away from their centre, or on a line all to its side. */
  facing?: Facing | readonly Facing[];
  /** `sphere`: the microphones lie on a rigid sphere around the origin. */
  housing?: 'sphere';
}

const MAX_SPHERE_RADIUS = 0.3;
/** Positions are typed to a few digits. */
const RADIUS_TOLERANCE = 0.02;

/** Checks the keys of `Hardware`, and gives those that are set. */
export function checkHardware({ pattern, facing, housing }: Hardware, microphones: readonly Position[]): Hardware {
  const checkEach = <Value>(
    key: string,
    given: Value | readonly Value[],
    fits: (value: Value) => boolean,
    expected: string,
  ) => {
    const values = (Array.isArray(given) ? given : microphones.map(() => given)) as Value[];
    if (given === undefined || (values.length === microphones.length && values.every(fits))) return;
    throw new RangeError(
      `An array's ${key} is ${expected}, or a list with one a microphone, but got ${JSON.stringify(given)}.`,
    );
  };
  checkEach(
    'pattern',
    pattern,
    (name) => Object.hasOwn(PATTERNS, String(name)),
    `one of ${Object.keys(PATTERNS).join(', ')}`,
  );
  checkEach('facing', facing, isFacing, 'a direction such as { "azimuthDeg": 90, "elevationDeg": 0 }');
  if (housing !== undefined) checkSphere({ pattern, housing }, microphones);
  return { ...(pattern && { pattern }), ...(facing && { facing }), ...(housing && { housing }) };
}

function isFacing(value: Facing | undefined): boolean {
  const { azimuthDeg, elevationDeg = 0, ...others } = value ?? {};
  const hasAngles = Number.isFinite(azimuthDeg) && Number.isFinite(elevationDeg) && Math.abs(elevationDeg) <= 90;
  return hasAngles && Object.keys(others).length === 0;
}

function checkSphere({ pattern = 'omni', housing }: Hardware, microphones: readonly Position[]): void {
  if (housing !== 'sphere') throw new RangeError(`An array's housing can only be "sphere", but got "${housing}".`);
  if ([pattern].flat().some((name) => name !== 'omni')) {
    throw new RangeError('Microphones on a sphere are omni; leave out either the pattern or the housing.');
  }
  const radii = microphones.map((position) => Math.hypot(...position));
  const [least, most] = [Math.min(...radii), Math.max(...radii)];
  if (least > (1 - RADIUS_TOLERANCE) * most && most <= MAX_SPHERE_RADIUS * (1 + RADIUS_TOLERANCE)) return;
  throw new RangeError(
    `Microphones on a sphere lie equally far from the origin, at most ${MAX_SPHERE_RADIUS} m, but these lie from ${least.toPrecision(3)} to ${most.toPrecision(3)} m.`,
  );
}
