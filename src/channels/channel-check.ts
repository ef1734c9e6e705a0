import { type Block, cutBlock, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { Framer } from '../dsp/framer.ts';
import { checkOptions } from '../dsp/options.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { vectors } from '../kernels/vectors.ts';
import { Corrections } from './corrections.ts';
import { type Channel, Diagnosis } from './diagnosis.ts';
import { type ChannelFault, type ChannelFinding, FindingLog } from './findings.ts';
import { CellMeter } from './meter.ts';
import { Offset } from './offset.ts';
import { Polarity } from './polarity.ts';
import { CELL_SECONDS, CHANNEL_CHECK, type ChannelCheckSettings, cellsIn } from './settings.ts';

export { type ChannelFault, type ChannelFinding, describeFinding } from './findings.ts';

/** Settings of a `ChannelCheck`. */
export interface ChannelCheckOptions extends StreamFormat {
  /** Called once for each channel and kind of fault, when the fault is certain. */
  onFinding?: (finding: ChannelFinding) => void;
  /** Lets equal channels pass. Without noise, they are what a talker gives at two microphones equally far away. */
  keepCopies?: boolean;
  /** Reports an inverted channel without flipping it. A beam that steers itself does not mind the sign. */
  keepPolarity?: boolean;
  /** Holds the samples back this long, so that a fault is left out from its start. Default 0. */
  lookAheadSeconds?: number;
  /** Replaces any of the check's constants. */
  settings?: Partial<ChannelCheckSettings>;
}

/** When every channel is faulty, those with the first of these faults are kept. */
const MILDEST_FIRST: readonly ChannelFault[] = ['clipped', 'copied', 'hissing', 'dead'];

/**
 * Fades faulty channels to exact zeros, lets them back when they recover, turns inverted ones the right way up, and
 * takes off DC offsets. It never leaves out speech that no other channel holds, and good channels pass untouched.
 */
export class ChannelCheck implements Stage<Block> {
  private readonly options: ChannelCheckOptions;
  private readonly next: Stage<Block>;
  readonly latencySamples: number;
  /** 1 for each channel in use, and 0 for each that is left out. At least one is in use. */
  readonly weights: Float32Array;
  /** The first channel in use. */
  reference = 0;
  private readonly settings: ChannelCheckSettings;
  private readonly cells: Framer;
  private readonly meter: CellMeter;
  private readonly diagnosis: Diagnosis;
  private readonly polarity: Polarity;
  private readonly corrections: Corrections;
  private readonly log: FindingLog;
  private readonly waiting: SampleQueue;
  private readonly gains: Float32Array;
  private offsets: Offset[];
  private cellCount = 0;
  /** Samples handed on. */
  private position = 0;

  constructor(options: ChannelCheckOptions, next: Stage<Block>) {
    checkOptions('ChannelCheck', options, {
      sampleRate: true,
      channelCount: true,
      onFinding: true,
      keepCopies: true,
      keepPolarity: true,
      lookAheadSeconds: true,
      settings: true,
    });
    this.options = options;
    this.next = next;
    const { sampleRate, channelCount, lookAheadSeconds = 0 } = options;
    const length = Math.round(CELL_SECONDS * sampleRate);
    this.settings = { ...CHANNEL_CHECK, ...options.settings };
    this.latencySamples = cellsIn(lookAheadSeconds) * length;
    this.weights = new Float32Array(channelCount).fill(1);
    this.gains = this.weights.slice();
    this.cells = new Framer(
      { channelCount, length, hop: length, alignment: 'covering' },
      sink((cell) => this.endCell(cell)),
    );
    this.meter = new CellMeter(options, this.settings.bandEdgesHz);
    this.diagnosis = new Diagnosis(this.settings, this.meter);
    this.polarity = new Polarity(this.settings, this.meter);
    this.corrections = new Corrections(channelCount, length, cellsIn(lookAheadSeconds));
    this.log = new FindingLog(options.onFinding);
    this.waiting = new SampleQueue(channelCount, lookAheadSeconds > 0 ? this.latencySamples + MAX_BLOCK_LENGTH : 0);
    this.offsets = Array.from(this.weights, () => new Offset(this.settings));
  }

  /** The faults so far, in the order in which they were confirmed. */
  get findings(): readonly ChannelFinding[] {
    return this.log.findings;
  }

  push(block: Block): void {
    if (block[0].length > MAX_BLOCK_LENGTH) {
      for (const piece of cutBlock(block)) this.push(piece);
      return;
    }
    this.cells.push(block);
    if (this.latencySamples === 0) this.handOn(block);
    else {
      this.waiting.add(block);
      this.release(this.waiting.end - this.latencySamples);
    }
  }

  flush(): void {
    this.release(this.waiting.end);
    this.log.close(Math.min(this.settings.confirmationSeconds, (this.cellCount * CELL_SECONDS) / 2));
    this.next.flush();
  }

  reset(): void {
    for (const part of [
      this.cells,
      this.meter,
      this.diagnosis,
      this.polarity,
      this.corrections,
      this.log,
      this.waiting,
    ])
      part.reset();
    this.offsets = this.offsets.map(() => new Offset(this.settings));
    this.weights.fill(1);
    this.gains.fill(1);
    this.reference = this.cellCount = this.position = 0;
    this.next.reset();
  }

  private release(end: number): void {
    while (this.position < end) {
      const count = this.waiting.unbroken(this.position, Math.min(MAX_BLOCK_LENGTH, end - this.position));
      this.handOn(this.offsets.map((_, channel) => this.waiting.view(channel, this.position, count)));
    }
    this.waiting.discard(end);
  }

  private handOn(block: Block): void {
    const corrected = this.corrections.apply(block, this.position);
    this.position += block[0].length;
    this.next.push(corrected);
  }

  private endCell(cell: Block): void {
    const { meter, diagnosis } = this;
    this.cellCount++;
    this.corrections.addCell();
    const v = vectors();
    meter.measureLevels(v, cell);
    this.correctOffsets();
    if (cell.length === 1) return;
    meter.measureClipping(v, cell);
    meter.measureSpectra(v, cell);
    if (!diagnosis.update()) return;
    this.chooseChannels();
    this.polarity.update(v, cell, this.isComparable, this.reference);
    this.report();
    this.correctGains();
  }

  private correctOffsets(): void {
    const { mean, power } = this.meter;
    for (const [channel, offset] of this.offsets.entries()) {
      const isNew = offset.value === 0;
      offset.update(mean[channel], power[channel]);
      if (offset.value === 0) continue;
      // Digital silence, as pads a recorder's track, has no offset.
      if (power[channel] === 0) this.corrections.setOffset(channel, mean[channel], 2);
      else this.corrections.setOffset(channel, offset.value, isNew ? offset.cellCount : 1);
    }
  }

  private correctGains(): void {
    const { weights, gains, polarity, meter } = this;
    for (const [index, channel] of this.diagnosis.channels.entries()) {
      const mayFlip = !this.options.keepPolarity;
      if (mayFlip && polarity.isTurning(index) && !channel.role.holdsOwnSound) weights[index] = 0;
      // Zeros need no fading, which would only cost the start of the next word.
      if (channel.isConstant && meter.mean[index] === 0) continue;
      const gain = mayFlip && polarity.isInverted(index) ? -weights[index] : weights[index];
      if (gain === gains[index]) continue;
      gains[index] = gain;
      this.corrections.setGain(index, gain, channel.isOut === (gain === 0) ? channel.overdueCells : 0);
    }
  }

  private readonly isComparable = (channel: number): boolean =>
    this.weights[channel] > 0 && !this.diagnosis.channels[channel].role.hasOwnTalker;

  private isKeptCopy({ fault }: Channel): boolean {
    return fault === 'copied' && this.options.keepCopies === true;
  }

  private chooseChannels(): void {
    this.reference = -1;
    for (let rank = -1; this.reference < 0; rank++) {
      for (const [index, channel] of this.diagnosis.channels.entries()) {
        const isUsed = rank < 0 ? !channel.isOut || this.isKeptCopy(channel) : channel.fault === MILDEST_FIRST[rank];
        this.weights[index] = Number(isUsed);
      }
      this.reference = this.weights.indexOf(1);
    }
  }

  private report(): void {
    const { weights, polarity, diagnosis, settings } = this;
    // If most channels had to be flipped to match the reference, it is the others that are wired the wrong way.
    let balance = 0;
    for (const [index, weight] of weights.entries()) balance += polarity.isInverted(index) ? -weight : weight;
    const patienceSeconds = this.latencySamples > 0 ? Number.POSITIVE_INFINITY : settings.patienceSeconds;
    for (const [index, channel] of diagnosis.channels.entries()) {
      const { role } = channel;
      const isExcused = this.isKeptCopy(channel) || (channel.fault === 'dead' && role.hasOwnTalker);
      const isOdd = polarity.isInverted(index) === balance >= 0;
      const fault = (isExcused ? undefined : channel.fault) ?? (isOdd ? 'inverted' : undefined);
      // Outside an array, a channel that has been quiet so far may yet turn out to be a side of a call.
      const mayBeWaiting = !diagnosis.isArray && !role.isInArray && !role.hasOwnTalker;
      const isUnsure =
        mayBeWaiting && (fault === 'dead' || fault === 'hissing' || fault === 'far-off' || fault === 'copied');
      this.log.record(
        index,
        fault,
        this.cellCount * CELL_SECONDS,
        isUnsure ? patienceSeconds : settings.confirmationSeconds,
      );
    }
  }
}
