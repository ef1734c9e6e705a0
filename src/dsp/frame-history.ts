import type { Vector, Vectors } from '../kernels/vectors.ts';

/** The latest frames of a stream, found by their index in it. Memory is taken as the frames arrive. */
export class FrameHistory {
  private readonly frameLength: number;
  readonly capacity: number;
  /** Frames added so far. */
  count = 0;
  private readonly frames: Float32Array[] = [];

  constructor(frameLength: number, capacity: number) {
    this.frameLength = frameLength;
    this.capacity = capacity;
  }

  /** The next frame, for the caller to fill. */
  add(): Float32Array {
    const place = this.count++ % this.capacity;
    this.frames[place] ??= new Float32Array(this.frameLength);
    return this.frames[place];
  }

  at(index: number): Float32Array {
    return this.frames[index % this.capacity];
  }

  /** `count` frames end to end, every `stride`th from `first` on, with zeros for those outside the stream. */
  load(v: Vectors, first: number, count: number, stride = 1): Vector {
    const isWhole = first >= 0 && first + (count - 1) * stride < this.count;
    const block = isWhole ? v.allocate(count * this.frameLength) : v.fill(count * this.frameLength, 0);
    for (let place = 0, index = first; place < count; place++, index += stride) {
      if (index >= 0 && index < this.count) v.loadInto(block, place * this.frameLength, this.at(index));
    }
    return block;
  }

  reset(): void {
    this.count = 0;
  }
}
