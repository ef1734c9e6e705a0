import { PATTERNS } from '../../arrays/hardware.ts';
import {
  centroid,
  dot,
  type Facing,
  type MicrophoneArray,
  type Position,
  toRadians,
  translate,
  unitVector,
} from '../../arrays/index.ts';
import { frameOf } from '../../src/direction/array-frame.ts';
import type { Sphere } from './sphere.ts';

/** A microphone or a source, with the gain p + (1 − p) cos θ around the way that it faces. */
export interface Transducer {
  position: Position;
  /** p in each octave band, or one for all. */
  omni: readonly number[];
  /** Of length 1. */
  facing: Position;
  /** The rigid sphere on which a microphone lies, facing outwards. */
  sphere?: Sphere;
}

/** How an array stands in the room. It is rolled first and turned last. */
export interface Orientation {
  /** Anticlockwise about the vertical. */
  turnDeg?: number;
  /** Lifts its +x axis. */
  tiltDeg?: number;
  /** Lifts its +y axis. */
  rollDeg?: number;
}

/**
 * A head shades high frequencies most. `speech` is a rough model of that: straight behind, it is 1 dB down at 125 Hz,
 * 7 dB at 1 kHz and 20 dB from 8 kHz on.
 */
export const SOURCE_PATTERNS = { ...PATTERNS, speech: [0.94, 0.86, 0.8, 0.72, 0.65, 0.58, 0.55] } as const;

/** A source's directivity. */
export type SourcePattern = keyof typeof SOURCE_PATTERNS;

const ORIGIN: Position = [0, 0, 0];
const UP: Position = [0, 0, 1];

export function omniAt(position: Position): Transducer {
  return { position, omni: [1], facing: UP };
}

export function isOmni({ omni, sphere }: Transducer): boolean {
  return omni.every((share) => share === 1) && !sphere;
}

/** `towards` has length 1. */
export function patternGain(omni: number, facing: Position, towards: Position): number {
  return omni + (1 - omni) * dot(facing, towards);
}

/** The vector of length 1 from one place to another, or upwards if they are the same. */
export function heading(from: Position, to: Position): Position {
  const step = translate(to, from, -1);
  const length = Math.hypot(...step);
  return length > 1e-9 ? translate(ORIGIN, step, 1 / length) : UP;
}

/** An array's microphones, in its own coordinates. */
export function transducersOf({ microphones, pattern = 'omni', facing, housing }: MicrophoneArray): Transducer[] {
  if (housing) {
    const sphere = { centre: ORIGIN, radius: Math.hypot(...microphones[0]) };
    return microphones.map((position) => ({ position, omni: [1], facing: heading(ORIGIN, position), sphere }));
  }
  if (pattern === 'omni') return microphones.map(omniAt);
  const frame = microphones.length > 1 ? frameOf(microphones) : undefined;
  const side: Position | undefined = frame ? (frame.dimensions === 1 ? frame.axes[1] : undefined) : [0, 1, 0];
  const [patterns, facings] = [[pattern].flat(), [facing ?? []].flat() as Facing[]];
  return microphones.map((position, index) => {
    const given = facings[index] ?? facings[0];
    return {
      position,
      omni: [PATTERNS[patterns[index] ?? patterns[0]]],
      facing: given ? unitVector(given) : (side ?? heading(centroid(microphones), position)),
    };
  });
}

/** Takes a vector from the array's axes to the room's, or with `sense` −1 back. */
export function rotate(vector: Position, { turnDeg = 0, tiltDeg = 0, rollDeg = 0 }: Orientation, sense = 1): Position {
  const steps = [
    [1, 2, rollDeg],
    [0, 2, tiltDeg],
    [0, 1, turnDeg],
  ];
  const turned: [number, number, number] = [...vector];
  for (const [from, to, degrees] of sense > 0 ? steps : steps.reverse()) {
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part(toRadians(sense * degrees)));
    [turned[from], turned[to]] = [cos * turned[from] - sin * turned[to], sin * turned[from] + cos * turned[to]];
  }
  return turned;
}
