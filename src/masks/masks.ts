import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Stretch } from './turns.ts';

export const MAX_TALKERS = 8;

/** What the user knows of the talkers. */
export interface TalkerHints {
  /** How many there are. */
  count?: number;
  /** For each talker, when they speak, counted in frames. */
  turns?: readonly (readonly Stretch[])[];
}

/** What an estimator says of one talker in a passage. */
export interface TalkerMask {
  /** The talker's number, which stays theirs throughout the stream. */
  talker: number;
  /** Whether they speak from a new seat, or after a passage in which nobody did. */
  isNew: boolean;
  isMoving: boolean;
  /** Their share of each sampled frame. A talker who is alone in the passage has all of every frame. */
  activity: Float32Array;
  /** Their share of each bin of a segment's sampled frames: a row of bins for each. Absent for one who is alone. */
  shares?(v: Vectors, segment: number): Vector;
}
