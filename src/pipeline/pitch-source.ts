import { checkContour, contourReader } from '../pitch/contour.ts';
import type { PitchContour, PitchFrame } from '../pitch/track.ts';

/** Where the post-filter gets its pitch from. */
export interface PitchSource {
  /** Whether the pitch at a time is known yet. */
  has(seconds: number): boolean;
  /** Hertz, 0 if unvoiced, or undefined if the post-filter is to search for itself. */
  at(seconds: number): number | undefined;
}

export const OWN_PITCH: PitchSource = { has: () => true, at: () => undefined };

const MIN_CONFIDENCE = 0.2;

/** A doubtful pitch still does the post-filter more good than harm. */
export function drivingPitch({ f0, confidence, guess }: PitchFrame): number {
  return confidence > MIN_CONFIDENCE ? guess : f0;
}

/** A user's own track. */
export function givenPitch(contour: PitchContour): PitchSource {
  if (typeof contour !== 'object') throw new TypeError(`Expected pitch to be 'own' or a track, but got '${contour}'.`);
  checkContour(contour, 'track');
  return { has: () => true, at: contourReader(contour.time, contour.f0) };
}
