import { allocateChannels, type Block, MAX_BLOCK_LENGTH } from '../dsp/audio.ts';
import { Beginnings } from '../dsp/beginnings.ts';
import { FrameHistory } from '../dsp/frame-history.ts';

/** Each cell's gain and offset for each channel. Both move in straight lines from one cell's end to the next's. */
export class Corrections {
  private readonly channelCount: number;
  private readonly cellLength: number;
  /** For each cell, the channels' gains and then their offsets. */
  private readonly cells: FrameHistory;
  /** Cells that can still be revised, besides the newest. */
  private readonly openCount: number;
  private readonly scratch: Beginnings;
  private readonly output: Float32Array[] = [];

  constructor(channelCount: number, cellLength: number, openCount: number) {
    this.channelCount = channelCount;
    this.cellLength = cellLength;
    this.openCount = openCount;
    this.cells = new FrameHistory(2 * channelCount, openCount + Math.ceil(MAX_BLOCK_LENGTH / cellLength) + 3);
    this.scratch = new Beginnings(allocateChannels(channelCount, MAX_BLOCK_LENGTH));
    this.reset();
  }

  /** Starts a cell, like the one before it. */
  addCell(): void {
    const last = this.cells.at(this.cells.count - 1);
    this.cells.add().set(last);
  }

  /** Sets a gain in the newest cell, and in up to `pastCount` before it. */
  setGain(channel: number, gain: number, pastCount: number): void {
    this.revise(channel, gain, pastCount);
  }

  setOffset(channel: number, offset: number, pastCount: number): void {
    this.revise(this.channelCount + channel, offset, pastCount);
  }

  /** Corrects a block that starts at a position of the stream. A channel that needs nothing is the block's own array. */
  apply(block: Block, position: number): Block {
    const { cellLength, channelCount, output } = this;
    const { length } = block[0];
    for (let channel = 0; channel < channelCount; channel++) output[channel] = block[channel];
    for (let start = 0; start < length; ) {
      const cell = Math.floor((position + start) / cellLength);
      const cellStart = cell * cellLength - position;
      const end = Math.min(length, cellStart + cellLength);
      const from = this.cells.at(Math.max(0, cell - 1));
      const to = this.cells.at(cell);
      for (let channel = 0; channel < channelCount; channel++) {
        const gain = from[channel];
        const offset = from[channelCount + channel];
        const gainSlope = (to[channel] - gain) / cellLength;
        const offsetSlope = (to[channelCount + channel] - offset) / cellLength;
        if (gain === 1 && gainSlope === 0 && offset === 0 && offsetSlope === 0) continue;
        const samples = this.writable(block, channel);
        if (gain === 0 && gainSlope === 0) samples.fill(0, start, end);
        else {
          for (let index = start; index < end; index++) {
            const phase = index - cellStart;
            samples[index] = (samples[index] - offset - offsetSlope * phase) * (gain + gainSlope * phase);
          }
        }
      }
      start = end;
    }
    return output;
  }

  reset(): void {
    this.cells.reset();
    this.cells.add().fill(0).fill(1, 0, this.channelCount);
  }

  private revise(place: number, value: number, pastCount: number): void {
    const newest = this.cells.count - 1;
    const first = Math.max(0, newest - Math.min(pastCount, this.openCount));
    for (let cell = first; cell <= newest; cell++) this.cells.at(cell)[place] = value;
  }

  private writable(block: Block, channel: number): Float32Array {
    if (this.output[channel] === block[channel]) {
      this.output[channel] = this.scratch.of(block[0].length)[channel];
      this.output[channel].set(block[channel]);
    }
    return this.output[channel];
  }
}
