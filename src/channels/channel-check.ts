import type { Block, StreamFormat } from '../dsp/audio.ts';
import { Framer } from '../dsp/framer.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { vectors } from '../kernels/vectors.ts';
import { CELL_SECONDS, type ChannelFault, Diagnosis } from './health/diagnosis.ts';
import { Fader } from './health/fader.ts';
import { type ChannelFinding, FindingLog } from './health/findings.ts';
import { CellMeter } from './health/meter.ts';
import { Polarity } from './health/polarity.ts';

export type { ChannelFault } from './health/diagnosis.ts';
export { type ChannelFinding, describeFinding } from './health/findings.ts';

/** Settings of a `ChannelCheck`. */
export interface ChannelCheckOptions extends StreamFormat {
  /** Called once for each channel and kind of fault, when the fault has lasted long enough to be certain. */
  onFinding?: (finding: ChannelFinding) => void;
  /** Lets equal channels pass. Without noise, they are what a talker gives at two microphones equally far away. */
  keepCopies?: boolean;
  /** Reports an inverted channel without flipping it. A beam that steers itself does not mind the sign. */
  keepPolarity?: boolean;
}

/** Longer blocks are handed on in pieces. */
const MAX_BLOCK_LENGTH = 16_384;
/** When every channel is faulty, those with the first of these faults are kept. */
const MILDEST_FIRST: readonly ChannelFault[] = ['clipped', 'far-off', 'copied', 'hissing', 'dead'];

/**
 * Fades faulty channels to exact zeros, lets them back when they recover, and turns inverted ones the right way up.
 * It decides every 10 ms from past samples only, so it has no latency, and good channels pass untouched.
 */
export class ChannelCheck implements Stage<Block> {
  private readonly options: ChannelCheckOptions;
  private readonly next: Stage<Block>;
  /** 1 for each channel in use, and 0 for each that is left out. At least one is in use. */
  readonly weights: Float32Array;
  /** The first channel in use. */
  reference = 0;
  private readonly cellLength: number;
  private readonly cells: Framer;
  private readonly meter: CellMeter;
  private readonly diagnosis: Diagnosis;
  private readonly polarity: Polarity;
  private readonly fader: Fader;
  private readonly log: FindingLog;
  /** Samples before the present block, and samples of the stream that have been scaled. */
  private blockStart = 0;
  private position = 0;

  constructor(options: ChannelCheckOptions, next: Stage<Block>) {
    this.options = options;
    this.next = next;
    const { sampleRate, channelCount, onFinding } = options;
    const length = Math.round(CELL_SECONDS * sampleRate);
    this.cellLength = length;
    this.weights = new Float32Array(channelCount).fill(1);
    this.cells = new Framer(
      { channelCount, length, hop: length, alignment: 'covering' },
      sink((cell) => this.endCell(cell)),
    );
    this.meter = new CellMeter(sampleRate, channelCount);
    this.diagnosis = new Diagnosis(this.meter);
    this.polarity = new Polarity(sampleRate, channelCount);
    this.fader = new Fader(channelCount, length, MAX_BLOCK_LENGTH);
    this.log = new FindingLog(onFinding);
  }

  /** The faults so far, in the order in which they were confirmed. */
  get findings(): readonly ChannelFinding[] {
    return this.log.findings;
  }

  push(block: Block): void {
    const { length } = block[0];
    if (length > MAX_BLOCK_LENGTH) {
      for (let start = 0; start < length; start += MAX_BLOCK_LENGTH) {
        this.push(block.map((samples) => samples.subarray(start, start + MAX_BLOCK_LENGTH)));
      }
      return;
    }
    this.blockStart = this.position;
    this.fader.begin(block);
    this.cells.push(block);
    this.scale(this.blockStart + length - this.position);
    this.next.push(this.fader.output);
  }

  flush(): void {
    this.log.close(this.position / this.options.sampleRate);
    this.next.flush();
  }

  reset(): void {
    for (const part of [this.cells, this.meter, this.diagnosis, this.polarity, this.fader, this.log]) part.reset();
    this.weights.fill(1);
    this.reference = 0;
    this.position = 0;
    this.next.reset();
  }

  private scale(count: number): void {
    const start = this.position - this.blockStart;
    if (count > 0) this.fader.apply(start, start + count, this.position % this.cellLength);
    this.position += count;
  }

  private endCell(cell: Block): void {
    this.scale(this.cellLength - (this.position % this.cellLength));
    this.fader.nextCell();
    const v = vectors();
    this.meter.measure(v, cell);
    if (!this.diagnosis.update()) return;
    this.chooseChannels();
    this.polarity.update(v, cell, this.weights, this.reference);
    this.report();
    for (let channel = 0; channel < cell.length; channel++) {
      const mayFlip = !this.options.keepPolarity;
      if (mayFlip && this.polarity.isTurning(channel)) this.weights[channel] = 0;
      this.fader.to[channel] =
        mayFlip && this.polarity.isInverted(channel) ? -this.weights[channel] : this.weights[channel];
    }
  }

  private faultOf(channel: number): ChannelFault | undefined {
    const fault = this.diagnosis.faultOf(channel);
    return fault === 'copied' && this.options.keepCopies ? undefined : fault;
  }

  private chooseChannels(): void {
    const { weights } = this;
    this.reference = -1;
    for (let rank = -1; this.reference < 0; rank++) {
      const tolerated = rank < 0 ? undefined : MILDEST_FIRST[rank];
      for (let channel = 0; channel < weights.length; channel++) {
        weights[channel] = Number(this.faultOf(channel) === tolerated);
      }
      this.reference = weights.indexOf(1);
    }
  }

  /** If most channels had to be flipped to match the reference, it is the others that are wired the wrong way. */
  private report(): void {
    const { weights, polarity } = this;
    let balance = 0;
    for (let channel = 0; channel < weights.length; channel++) {
      balance += polarity.isInverted(channel) ? -weights[channel] : weights[channel];
    }
    for (let channel = 0; channel < weights.length; channel++) {
      const isOdd = polarity.isInverted(channel) === balance >= 0;
      const fault = this.faultOf(channel) ?? (isOdd ? 'inverted' : undefined);
      this.log.record(channel, fault, this.position / this.options.sampleRate);
    }
  }
}
