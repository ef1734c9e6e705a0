import type { Stage } from '../dsp/stage.js';
import { contourReader } from '../pitch/contour.js';
import { PITCH_HOP_SECONDS, type PitchContour } from '../pitch/track.js';

/** Where the enhancer gets its pitch from. */
export interface PitchSource {
  /** Hertz at a time, 0 if unvoiced, or undefined if not known yet. Times must not fall. */
  at(seconds: number): number | undefined;
  reset(): void;
}

/** Room for a tracker to run ahead of the enhancer by all of the front end's look-ahead. */
const CAPACITY = 4096;

/** Carries a tracker's pitches to the enhancer. They are looked up by time, so the cuts between blocks do not matter. */
export class PitchFeed implements Stage<number>, PitchSource {
  /** Live, how much older a pitch must be than the audio for it to have been estimated. */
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

  at(seconds: number): number | undefined {
    const frame = Math.round((seconds - this.lagSeconds) / PITCH_HOP_SECONDS);
    if (frame >= this.count && !this.hasEnded) return undefined;
    return frame >= 0 && frame < this.count ? this.pitches[frame % CAPACITY] : 0;
  }
}

/** A user's own track. */
export function givenPitch(contour: PitchContour): PitchSource {
  const { time, f0 } = contour ?? {};
  if (typeof time?.length !== 'number' || time.length !== f0?.length) {
    throw new TypeError('Expected pitch to be a track: equally long arrays `time` and `f0`.');
  }
  for (let frame = 1; frame < time.length; frame++) {
    if (!(time[frame] > time[frame - 1])) {
      throw new RangeError(`The track's times must rise, but ${time[frame]} s follows ${time[frame - 1]} s.`);
    }
  }
  let read = contourReader(time, f0);
  return {
    at: (seconds) => read(seconds),
    reset() {
      read = contourReader(time, f0);
    },
  };
}
