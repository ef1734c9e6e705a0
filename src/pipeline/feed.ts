import type { Stage } from '../dsp/stage.ts';
import type { DrivingPitch } from '../enhance/vector-estimator.ts';
import { PITCH_HOP_SECONDS, type PitchFrame } from '../pitch/track.ts';

/** Where the post-filter gets its pitch from. */
export interface PitchSource {
  /** Whether the pitch at a time is known yet. */
  has(seconds: number): boolean;
  at(seconds: number): DrivingPitch;
}

/** A doubtful pitch still does the post-filter more good than harm. */
const MIN_CONFIDENCE = 0.2;
/** Room for a tracker to run ahead of the post-filter by all of the look-ahead between them. */
const CAPACITY = 8192;

export function drivingPitch(guess: number, confidence: number): DrivingPitch {
  return { f0: confidence > MIN_CONFIDENCE ? guess : 0, confidence };
}

/** Carries a tracker's frames to the post-filter, which looks them up by time, so the cuts between blocks do not matter. */
export class PitchFeed implements Stage<PitchFrame>, PitchSource {
  /** Live, how much older than the audio a frame must be for it to have arrived. */
  lagSeconds = 0;
  private readonly guesses = new Float32Array(CAPACITY);
  private readonly confidences = new Float32Array(CAPACITY);
  private count = 0;
  private hasEnded = false;

  push({ guess, confidence }: PitchFrame): void {
    this.guesses[this.count % CAPACITY] = guess;
    this.confidences[this.count++ % CAPACITY] = confidence;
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

  at(seconds: number): DrivingPitch {
    // The first and last frames of audio are centred outside the stream.
    const frame = Math.min(this.frameAt(seconds), this.count - 1);
    if (frame < 0) return drivingPitch(0, 0);
    return drivingPitch(this.guesses[frame % CAPACITY], this.confidences[frame % CAPACITY]);
  }

  private frameAt(seconds: number): number {
    return Math.round((Math.max(0, seconds) - this.lagSeconds) / PITCH_HOP_SECONDS);
  }
}
