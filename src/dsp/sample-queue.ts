import type { Vector, Vectors } from '../kernels/vectors.ts';
import { allocateChannels, type Block, copyBlock } from './audio.ts';

/** A stretch of a stream in a ring, found by the samples' positions in the stream. It grows if it must. */
export class SampleQueue {
  /** The first position that is held, and the one after the last. */
  start = 0;
  end = 0;
  private rings: Float32Array[];

  constructor(channelCount: number, capacity: number) {
    this.rings = allocateChannels(channelCount, Math.ceil(capacity));
  }

  get channelCount(): number {
    return this.rings.length;
  }

  add(block: Block): void {
    const { length } = block[0];
    if (this.end - this.start + length > this.rings[0].length) this.grow(2 * (this.end - this.start + length));
    for (let taken = 0; taken < length; ) {
      const count = this.unbroken(this.end, length - taken);
      copyBlock(this.rings, this.placeOf(this.end), block, taken, count);
      this.end += count;
      taken += count;
    }
  }

  /** How many of `count` samples from a position on lie in one piece. */
  unbroken(start: number, count: number): number {
    return Math.min(count, this.rings[0].length - this.placeOf(start));
  }

  /** Held samples that lie in one piece, in place. */
  view(channel: number, start: number, count: number): Float32Array {
    return this.rings[channel].subarray(this.placeOf(start), this.placeOf(start) + count);
  }

  /** Any samples, with zeros for those that are not held. */
  load(v: Vectors, channel: number, start: number, count: number): Vector {
    const samples = v.allocate(count);
    this.copyTo(v.view(samples, count), channel, start);
    return samples;
  }

  /** The same into an array. */
  copyTo(target: Float32Array, channel: number, start: number): void {
    const end = Math.min(start + target.length, this.end);
    if (start < this.start || end < start + target.length) target.fill(0);
    for (let position = Math.max(start, this.start); position < end; ) {
      const piece = this.view(channel, position, this.unbroken(position, end - position));
      target.set(piece, position - start);
      position += piece.length;
    }
  }

  /** Lets go of the samples before a position. */
  discard(position: number): void {
    this.start = Math.max(this.start, Math.min(position, this.end));
  }

  /** Empties the queue. The next sample will have this position. */
  reset(position = 0): void {
    this.start = this.end = position;
  }

  private placeOf(position: number): number {
    return position % this.rings[0].length;
  }

  private grow(capacity: number): void {
    const firstCount = this.unbroken(this.start, this.end - this.start);
    const first = this.rings.map((_, channel) => this.view(channel, this.start, firstCount));
    const second = this.rings.map((ring) => ring.subarray(0, this.end - this.start - firstCount));
    this.rings = allocateChannels(first.length, capacity);
    this.end = this.start;
    this.add(first);
    this.add(second);
  }
}
