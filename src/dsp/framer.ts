import { allocateChannels, type Block, copyBlock } from './audio.ts';
import type { Stage } from './stage.ts';

export interface FramerOptions {
  channelCount: number;
  /** Samples in a frame. */
  length: number;
  /** Samples from one frame to the next, at most `length`. */
  hop: number;
  /**
   * `centred`: frame i is centred on sample i × hop, and there is a frame for every such sample.
   * `covering`: frames start early and end late enough for every sample to be rebuilt from them.
   */
  alignment: 'centred' | 'covering';
}

const BUFFERED_HOPS = 64;

/** Cuts blocks of any size into overlapping frames, with zeros before and after the stream. */
export class Framer implements Stage<Block> {
  private readonly options: FramerOptions;
  private readonly next: Stage<Block>;
  private readonly buffers: Float32Array[];
  /** A view for each place that a frame can have in the buffers. */
  private readonly frames: Block[];
  private readonly leadIn: number;
  private filled = 0;
  private nextFrame = 0;

  constructor(options: FramerOptions, next: Stage<Block>) {
    this.options = options;
    this.next = next;
    const { channelCount, length, hop, alignment } = options;
    this.buffers = allocateChannels(channelCount, length + (BUFFERED_HOPS - 1) * hop);
    this.frames = Array.from({ length: BUFFERED_HOPS }, (_, place) =>
      this.buffers.map((buffer) => buffer.subarray(place * hop, place * hop + length)),
    );
    this.leadIn = alignment === 'centred' ? length >> 1 : length - hop;
    this.filled = this.leadIn;
  }

  push(block: Block): void {
    const { length, hop } = this.options;
    if (this.filled + block[0].length < this.nextFrame * hop + length) this.next.idle?.();
    for (let taken = 0; taken < block[0].length; ) {
      const count = Math.min(block[0].length - taken, this.buffers[0].length - this.filled);
      copyBlock(this.buffers, this.filled, block, taken, count);
      this.filled += count;
      taken += count;
      while (this.nextFrame * hop + length <= this.filled) this.emit();
    }
  }

  flush(): void {
    const anchor = this.options.alignment === 'centred' ? this.leadIn : 0;
    while (this.nextFrame * this.options.hop + anchor < this.filled) {
      for (const buffer of this.buffers) buffer.fill(0, this.filled);
      this.emit();
    }
    this.next.flush();
  }

  reset(): void {
    for (const buffer of this.buffers) buffer.fill(0);
    this.filled = this.leadIn;
    this.nextFrame = 0;
    this.next.reset();
  }

  private emit(): void {
    this.next.push(this.frames[this.nextFrame++]);
    if (this.nextFrame < BUFFERED_HOPS) return;
    const used = BUFFERED_HOPS * this.options.hop;
    for (const buffer of this.buffers) buffer.copyWithin(0, used);
    this.filled -= used;
    this.nextFrame = 0;
  }
}
