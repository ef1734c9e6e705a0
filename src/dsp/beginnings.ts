import type { Block } from './audio.ts';

const MAX_CACHED_LENGTHS = 16;

/** Views of some buffers' first samples. A steady stream repeats a few lengths, so they are kept. */
export class Beginnings {
  private readonly buffers: Block;
  private readonly byLength = new Map<number, Block>();

  constructor(buffers: Block) {
    this.buffers = buffers;
  }

  of(length: number): Block {
    let block = this.byLength.get(length);
    if (!block) {
      if (this.byLength.size >= MAX_CACHED_LENGTHS) this.byLength.clear();
      block = this.buffers.map((buffer) => buffer.subarray(0, length));
      this.byLength.set(length, block);
    }
    return block;
  }
}
