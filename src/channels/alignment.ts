import { allocateChannels, type Block, cutBlock, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { Beginnings } from '../dsp/beginnings.ts';
import { LAG_RATE, LowRateQueue } from '../dsp/lag.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import type { Stage } from '../dsp/stage.ts';
import { vectors } from '../kernels/vectors.ts';
import { ALIGNMENT, type AlignmentSettings, LagFinder } from './lag-finder.ts';

export interface AlignmentOptions extends StreamFormat {
  /** Called once for each channel that is out of step, with the seconds by which it is late. */
  onLag?: (channel: number, seconds: number) => void;
  settings?: Partial<AlignmentSettings>;
}

/** A stretch is measured this long after its last lag has arrived, by when the resampler has handed that on. */
const MARGIN_SECONDS = 0.05;

/** A channel's lag as a sentence. */
export function describeLag(channel: number, seconds: number): string {
  const side = seconds > 0 ? 'behind' : 'ahead of';
  return `Channel ${channel} runs ${Math.abs(1000 * seconds).toFixed(0)} ms ${side} the first good microphone, and is moved into step offline.`;
}

/** Moves channels that are out of step into time with the first good one. Channels that are in step pass untouched. */
export class Alignment implements Stage<Block> {
  private readonly options: AlignmentOptions;
  private readonly next: Stage<Block>;
  readonly latencySamples: number;
  /** Each channel's first lag that was not 0, in seconds. */
  readonly firstLags: Float64Array;
  private readonly settings: AlignmentSettings;
  /** How far to either side of the present the samples may be wanted. */
  private readonly reachSeconds: number;
  private readonly finder: LagFinder;
  private readonly waiting: SampleQueue;
  private readonly low: LowRateQueue;
  private readonly moved: Beginnings;
  /** Each channel's shift in samples, and the one that it had before `changedAt`. */
  private readonly shifts: Int32Array;
  private readonly lastShifts: Int32Array;
  private changedAt = 0;
  private measuredCount = 0;
  private position = 0;

  constructor(options: AlignmentOptions, next: Stage<Block>) {
    this.options = options;
    this.next = next;
    const { sampleRate, channelCount } = options;
    this.settings = { ...ALIGNMENT, ...options.settings };
    this.finder = new LagFinder(this.settings, channelCount);
    const { reachSeconds, toleranceSeconds, stretchSeconds, lookAheadStretches } = this.settings;
    this.reachSeconds = reachSeconds + 2 * toleranceSeconds;
    this.latencySamples = this.dueAt(lookAheadStretches - 1);
    this.waiting = new SampleQueue(
      channelCount,
      this.latencySamples + this.reachSeconds * sampleRate + MAX_BLOCK_LENGTH + 1,
    );
    this.low = new LowRateQueue(options, stretchSeconds + 3 * this.reachSeconds);
    this.moved = new Beginnings(allocateChannels(channelCount, MAX_BLOCK_LENGTH));
    this.firstLags = new Float64Array(channelCount);
    this.shifts = new Int32Array(channelCount);
    this.lastShifts = new Int32Array(channelCount);
  }

  push(block: Block): void {
    for (const piece of cutBlock(block)) {
      this.waiting.add(piece);
      this.low.push(piece);
      while (this.waiting.end >= this.dueAt(this.measuredCount)) {
        this.release(this.dueAt(this.measuredCount) - this.latencySamples);
        this.measure();
      }
      this.release(this.waiting.end - this.latencySamples);
    }
  }

  flush(): void {
    const { stretchSeconds } = this.settings;
    while (this.measuredCount * stretchSeconds * LAG_RATE < this.low.end) this.measure();
    this.release(this.waiting.end);
    this.next.flush();
  }

  reset(): void {
    for (const part of [this.finder, this.waiting, this.low]) part.reset();
    for (const values of [this.firstLags, this.shifts, this.lastShifts]) values.fill(0);
    this.changedAt = this.measuredCount = this.position = 0;
    this.next.reset();
  }

  /** Whether a channel's silence from a time on is what its move has left at the stream's start or end. */
  isPadding(channel: number, seconds: number): boolean {
    const lag = this.shifts[channel] / this.options.sampleRate;
    return seconds < -lag || (lag > 0 && seconds >= this.waiting.end / this.options.sampleRate - lag);
  }

  /** The samples that must have come for a stretch to be measured. */
  private dueAt(stretch: number): number {
    const seconds = (stretch + 1) * this.settings.stretchSeconds + this.reachSeconds + MARGIN_SECONDS;
    return Math.ceil(seconds * this.options.sampleRate);
  }

  private measure(): void {
    this.finder.measure(vectors(), this.low, this.measuredCount++);
    this.low.discard(Math.floor((this.measuredCount * this.settings.stretchSeconds - this.reachSeconds) * LAG_RATE));
  }

  /** Takes up the lags as they are now known. */
  private follow(): void {
    const { finder, shifts, firstLags } = this;
    const { sampleRate, onLag } = this.options;
    if (this.position === 0) finder.followFirstChannel();
    if (finder.lags.every((lag, channel) => Math.round(lag * sampleRate) === shifts[channel])) return;
    this.lastShifts.set(shifts);
    this.changedAt = this.position;
    for (const [channel, lag] of finder.lags.entries()) {
      shifts[channel] = Math.round(lag * sampleRate);
      if (firstLags[channel] !== 0 || Math.abs(lag) <= this.settings.toleranceSeconds) continue;
      firstLags[channel] = lag;
      onLag?.(channel, lag);
    }
    if (this.position === 0) this.lastShifts.set(shifts);
  }

  private release(end: number): void {
    if (this.position < end) this.follow();
    while (this.position < end) {
      const count = this.waiting.unbroken(this.position, Math.min(MAX_BLOCK_LENGTH, end - this.position));
      const block = Array.from(this.shifts, (_, channel) => this.shifted(channel, count));
      this.position += count;
      this.next.push(block);
    }
    this.waiting.discard(this.position - Math.ceil(this.reachSeconds * this.options.sampleRate));
  }

  private shifted(channel: number, count: number): Float32Array {
    const { waiting, position } = this;
    const [shift, lastShift] = [this.shifts[channel], this.lastShifts[channel]];
    const fadeLength = Math.round(this.settings.fadeSeconds * this.options.sampleRate);
    const fadingCount = shift === lastShift ? 0 : Math.min(count, this.changedAt + fadeLength - position);
    if (shift === 0 && fadingCount <= 0) return waiting.view(channel, position, count);
    const samples = this.moved.of(count)[channel];
    const v = vectors();
    v.store(samples, waiting.load(v, channel, position + shift, count));
    if (fadingCount <= 0) return samples;
    const old = waiting.load(v, channel, position + lastShift, fadingCount);
    for (let index = 0; index < fadingCount; index++) {
      samples[index] += (v.at(old, index) - samples[index]) * (1 - (position + index - this.changedAt) / fadeLength);
    }
    return samples;
  }
}
