import { allocateChannels, type Block } from '../../dsp/audio.ts';
import { Beginnings } from '../../dsp/beginnings.ts';

/** Scales each channel of a block by a gain that moves in a straight line over each cell. */
export class Fader {
  private readonly cellLength: number;
  /** The gains at the start and at the end of the present cell. */
  private readonly from: Float32Array;
  readonly to: Float32Array;
  private readonly scratch: Beginnings;
  private input: Block = [];
  /** The block as far as it is scaled. A channel whose gain stays 1 is the input's own array. */
  readonly output: Float32Array[] = [];

  constructor(channelCount: number, cellLength: number, maxBlockLength: number) {
    this.cellLength = cellLength;
    this.from = new Float32Array(channelCount).fill(1);
    this.to = this.from.slice();
    this.scratch = new Beginnings(allocateChannels(channelCount, maxBlockLength));
  }

  begin(block: Block): void {
    this.input = block;
    for (let channel = 0; channel < block.length; channel++) this.output[channel] = block[channel];
  }

  /** Scales the block's samples from `start` to `end`, the first of which is sample `phase` of the present cell. */
  apply(start: number, end: number, phase: number): void {
    for (let channel = 0; channel < this.to.length; channel++) {
      const from = this.from[channel];
      const to = this.to[channel];
      if (from === 1 && to === 1) continue;
      const samples = this.writable(channel);
      const slope = (to - from) / this.cellLength;
      if (from === 0 && to === 0) samples.fill(0, start, end);
      else for (let index = start; index < end; index++) samples[index] *= from + slope * (phase + index - start);
    }
  }

  /** Starts a cell, whose gains are then set in `to`. */
  nextCell(): void {
    this.from.set(this.to);
  }

  reset(): void {
    this.from.fill(1);
    this.to.fill(1);
  }

  private writable(channel: number): Float32Array {
    const samples = this.input[channel];
    if (this.output[channel] === samples) {
      this.output[channel] = this.scratch.of(samples.length)[channel];
      this.output[channel].set(samples);
    }
    return this.output[channel];
  }
}
