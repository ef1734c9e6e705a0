import type { Block, StreamFormat } from '../dsp/audio.ts';
import { powerToDb } from '../dsp/decibels.ts';
import { Framer } from '../dsp/framer.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { sumOf } from '../dsp/sums.ts';
import { vectors } from '../kernels/vectors.ts';
import { CellMeter } from './meter.ts';
import { CELL_SECONDS } from './settings.ts';

/** A channel's measures over a whole stream. Levels are against a full scale of 1. */
export interface ChannelLevels {
  rms: number;
  peak: number;
  /** The mean of the samples. */
  offset: number;
  /** The share of samples in flat tops. */
  clippedShare: number;
  /** From the quietest tenth of its 10 ms stretches to the loudest twentieth. */
  rangeDb: number;
}

/** The histogram of levels has a class for each decibel. */
const LEVELS_DB = { lowest: -300, count: 450 };
const RANGE = { quiet: 0.1, loud: 0.95 };

class Tally {
  sum = 0;
  squares = 0;
  least = Number.POSITIVE_INFINITY;
  most = Number.NEGATIVE_INFINITY;
  clippedCells = 0;
  readonly histogram = new Float64Array(LEVELS_DB.count);

  add(samples: Float32Array): void {
    let { sum, squares, least, most } = this;
    for (let index = 0; index < samples.length; index++) {
      const sample = samples[index];
      sum += sample;
      squares += sample * sample;
      if (sample < least) least = sample;
      if (sample > most) most = sample;
    }
    [this.sum, this.squares, this.least, this.most] = [sum, squares, least, most];
  }

  /** The class under which this share of the cells with sound lies. */
  quantile(share: number): number {
    let remaining = share * sumOf(this.histogram);
    return this.histogram.findIndex((count) => {
      remaining -= count;
      return remaining <= 0;
    });
  }
}

/** Measures every channel of a stream, in flat memory. */
export class Survey implements Stage<Block> {
  /** Samples in each channel so far. */
  frames = 0;
  private readonly cells: Framer;
  private readonly cellLength: number;
  private readonly meter: CellMeter;
  private tallies: Tally[];

  constructor({ sampleRate, channelCount }: StreamFormat) {
    const length = Math.round(CELL_SECONDS * sampleRate);
    this.cellLength = length;
    this.meter = new CellMeter({ sampleRate, channelCount });
    this.tallies = Array.from({ length: channelCount }, () => new Tally());
    this.cells = new Framer(
      { channelCount, length, hop: length, alignment: 'covering' },
      sink((cell) => this.addCell(cell)),
    );
  }

  push(block: Block): void {
    this.frames += block[0].length;
    for (let channel = 0; channel < block.length; channel++) this.tallies[channel].add(block[channel]);
    this.cells.push(block);
  }

  flush(): void {}

  reset(): void {
    this.frames = 0;
    this.tallies = this.tallies.map(() => new Tally());
    this.meter.reset();
    this.cells.reset();
  }

  levelsOf(channel: number): ChannelLevels {
    const tally = this.tallies[channel];
    const count = Math.max(1, this.frames);
    return {
      rms: Math.sqrt(tally.squares / count),
      peak: Math.max(0, tally.most, -tally.least),
      offset: tally.sum / count,
      clippedShare: (tally.clippedCells * this.cellLength) / count,
      rangeDb: tally.quantile(RANGE.loud) - tally.quantile(RANGE.quiet),
    };
  }

  /** Whether a channel has held one value for more than a sample, and never any other. */
  isConstant(channel: number): boolean {
    return this.frames > 1 && this.tallies[channel].least === this.tallies[channel].most;
  }

  private addCell(cell: Block): void {
    const v = vectors();
    this.meter.measureLevels(v, cell);
    this.meter.measureClipping(v, cell);
    for (let channel = 0; channel < cell.length; channel++) {
      const tally = this.tallies[channel];
      const place = Math.round(powerToDb(this.meter.power[channel])) - LEVELS_DB.lowest;
      if (place >= 0) tally.histogram[Math.min(place, LEVELS_DB.count - 1)]++;
      tally.clippedCells += this.meter.clippedShare[channel];
    }
  }
}
