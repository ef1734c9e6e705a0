import type { Stage } from '../dsp/stage.js';
import { checkContour, contourReader } from '../pitch/contour.js';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchFrame } from '../pitch/track.js';

/** Where the post-filter gets its pitch from. */
export interface PitchSource {
  /** Whether the pitch at a time is known yet. */
  has(seconds: number): boolean;
  /** Hertz, 0 if unvoiced, or undefined if the post-filter is to search for itself. */
  at(seconds: number): number | undefined;
}

export const OWN_PITCH: PitchSource = { has: () => true, at: () => undefined };

const MIN_CONFIDENCE = 0.3;

/** A doubtful pitch still does the post-filter more good than harm. */
export function drivingPitch({ f0, confidence, guess }: PitchFrame): number {
  return confidence > MIN_CONFIDENCE ? guess : f0;
}

/** Room for a tracker to run ahead of the enhancer by all of the front end's look-ahead. */
const CAPACITY = 4096;

/** Carries a tracker's pitches to the post-filter. They are looked up by time, so the cuts between blocks do not matter. */
export class PitchFeed implements Stage<number>, PitchSource {
  /** Live, how much older than the audio a pitch must be for it to have been estimated. */
  lagSeconds = 0;
  private readonly pitches = new Float32Array(CAPACITY);
  private count = 0;
  private hasEnded = false;

  push(f0: number): void {
    this.pitches[this.count++ % CAPACITY] = f0;
  }

  flush(): void {
    this.hasEnded = true;
  }

  reset(): void {
    this.count = 0;
    this.hasEnded = false;
  }

  has(seconds: number): boolean {
    return this.hasEnded || this.frameAt(seconds) < this.count;
  }

  at(seconds: number): number {
    const frame = this.frameAt(seconds);
    // The first and last frames of audio are centred outside the stream.
    return this.count > 0 && frame >= 0 ? this.pitches[Math.min(frame, this.count - 1) % CAPACITY] : 0;
  }

  private frameAt(seconds: number): number {
    return Math.round((Math.max(0, seconds) - this.lagSeconds) / PITCH_HOP_SECONDS);
  }
}

/** A user's own track. */
export function givenPitch(contour: PitchContour): PitchSource {
  if (typeof contour !== 'object') throw new TypeError(`Expected pitch to be 'own' or a track, but got '${contour}'.`);
  checkContour(contour, 'track');
  return { has: () => true, at: contourReader(contour.time, contour.f0) };
}
