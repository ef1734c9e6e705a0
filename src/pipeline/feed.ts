import type { Stage } from '../dsp/stage.ts';
import { PITCH_HOP_SECONDS } from '../pitch/track.ts';

/** Room for a branch to run ahead of the post-filter by all of the look-ahead between them. */
const CAPACITY = 4096;

/** Carries a branch's values, such as pitches, to the post-filter. They are looked up by time, so the cuts between blocks do not matter. */
export class Feed implements Stage<number> {
  /** Live, how much older than the audio a value must be for it to have arrived. */
  lagSeconds = 0;
  /** From one value to the next. */
  hopSeconds = PITCH_HOP_SECONDS;
  private readonly values = new Float32Array(CAPACITY);
  private count = 0;
  private hasEnded = false;

  push(value: number): void {
    this.values[this.count++ % CAPACITY] = value;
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

  /** 0 where nothing has come. */
  at(seconds: number): number {
    const frame = this.frameAt(seconds);
    // The first and last frames of audio are centred outside the stream.
    return this.count > 0 && frame >= 0 ? this.values[Math.min(frame, this.count - 1) % CAPACITY] : 0;
  }

  private frameAt(seconds: number): number {
    return Math.round((Math.max(0, seconds) - this.lagSeconds) / this.hopSeconds);
  }
}
