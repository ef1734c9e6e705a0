import type { Block, StreamFormat } from '../../src/dsp/audio.ts';
import { type LocateOptions, Locator } from '../../src/pipeline/locate.ts';

/** Follows the talker beside the pitch tracker, which answers later, so each direction waits for its frames. */
export class DirectionLog {
  private readonly locator: Locator;
  private readonly waiting: { time: number; azimuthDeg: number }[] = [];
  private current = NaN;

  constructor({ sampleRate, channelCount, array, channels, live }: StreamFormat & Omit<LocateOptions, 'method'>) {
    this.locator = new Locator({ sampleRate, channelCount, array, channels, live });
  }

  push(block: Block): void {
    this.locator.push(block, ({ time, azimuthDeg }) => this.waiting.push({ time, azimuthDeg }));
  }

  /** The last azimuth found by this time, or NaN before the first. Times must not go back. */
  azimuthAt(time: number): number {
    while (this.waiting[0]?.time <= time) {
      this.current = this.waiting[0].azimuthDeg;
      this.waiting.shift();
    }
    return this.current;
  }
}
