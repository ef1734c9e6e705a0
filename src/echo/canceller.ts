import { allocateChannels, type Block, cutBlock, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import { Resampler } from '../dsp/resampler.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { type Vectors, vectors } from '../kernels/vectors.ts';
import { DelaySearch } from './delay-search.ts';
import { EchoFilter, type EchoStreams } from './echo-filter.ts';
import { INTERPOLATION_REACH } from './reference.ts';
import { ECHO, type EchoGrid, type EchoSettings, echoGrid, HOPS_PER_STEP } from './settings.ts';
import { Suppressor } from './suppressor.ts';

export interface EchoCancellerOptions extends StreamFormat {
  playback: StreamFormat;
  live: boolean;
  /**
   * Some drivers rotate a device's channels, which puts microphones where the playback should be, and silent playback
   * in their place. With this, nothing is cancelled while two microphones are silent.
   */
  mayBeMiswired?: boolean;
  settings?: Partial<EchoSettings>;
}

/** Live, the microphones wait this long for the playback, so that an echo with no delay at all can be cancelled. */
const LIVE_LEAD_SECONDS = 0.001;

/**
 * Takes a loudspeaker's echo out of the microphones, given what it plays. Until an echo is found and the filter is seen
 * to remove it, the samples pass untouched.
 */
export class EchoCanceller implements Stage<Block> {
  private readonly options: EchoCancellerOptions;
  private readonly next: Stage<Block>;
  readonly latencySamples: number;
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly streams: EchoStreams;
  private readonly resampler: Resampler;
  private readonly search: DelaySearch;
  /** Samples for which a hop waits, and of those the ones by which its echo may precede the playback. */
  private readonly wait: number;
  private readonly lead: number;
  /** Each hop's errors, channel after channel, and then the filter's misalignment in each band. */
  private readonly held: FrameHistory;
  private readonly heldCount: number;
  private readonly searchHops: number;
  private readonly guide: Float32Array[];
  private suppressor: Suppressor;
  private filter?: EchoFilter;
  /** Samples from the filter's first tap to the echo's peak. */
  private margin = 0;
  private isProven = false;
  private fruitlessSearches = 0;
  /** The hop at which the held ones are to be done again. */
  private redoAt?: number;
  private released = 0;

  constructor(options: EchoCancellerOptions, next: Stage<Block>) {
    const { sampleRate, channelCount, playback, live } = options;
    this.options = options;
    this.next = next;
    this.settings = { ...ECHO, ...options.settings };
    const { maxDelaySeconds, holdSeconds, bandCount } = this.settings;
    this.grid = echoGrid(sampleRate, this.settings);
    const { hop, fftSize } = this.grid;
    this.resampler = new Resampler(
      { channelCount: playback.channelCount, fromRate: playback.sampleRate, toRate: sampleRate },
      sink((block) => this.addPlayback(block)),
    );
    const leadSeconds = live ? LIVE_LEAD_SECONDS : maxDelaySeconds + 2 * this.settings.marginSeconds;
    this.lead = Math.round(leadSeconds * sampleRate);
    this.wait =
      this.lead + INTERPOLATION_REACH + Math.ceil((this.resampler.latencySamples * sampleRate) / playback.sampleRate);
    this.heldCount = live ? 0 : Math.round((holdSeconds * sampleRate) / hop);
    this.latencySamples = this.wait + (this.heldCount + 2) * hop - 1;
    this.held = new FrameHistory(channelCount * hop + bandCount, this.heldCount + 1);
    const capacity = this.latencySamples + fftSize + MAX_BLOCK_LENGTH;
    this.streams = {
      microphones: new SampleQueue(channelCount, capacity),
      microphoneCount: channelCount,
      playback: new SampleQueue(playback.channelCount, capacity + 2 * maxDelaySeconds * sampleRate),
      playbackCount: playback.channelCount,
    };
    this.search = new DelaySearch(this.settings, sampleRate, playback.channelCount, live ? 0 : maxDelaySeconds);
    this.searchHops = HOPS_PER_STEP * Math.round(this.search.intervalSeconds / this.grid.stepSeconds);
    this.guide = allocateChannels(1, hop);
    this.suppressor = new Suppressor(this.settings, this.grid, channelCount);
  }

  /** Takes the playback's next samples. They must come no later than the microphones' of the same time. */
  pushPlayback(block: Block): void {
    this.resampler.push(block);
  }

  push(block: Block): void {
    if (block[0].length > MAX_BLOCK_LENGTH) {
      for (const piece of cutBlock(block)) this.push(piece);
      return;
    }
    const { microphones } = this.streams;
    microphones.add(block);
    if ((this.held.count + 1) * this.grid.hop + this.wait > microphones.end) this.next.idle?.();
    while ((this.held.count + 1) * this.grid.hop + this.wait <= microphones.end) this.advance();
  }

  flush(): void {
    const hopCount = Math.ceil(this.streams.microphones.end / this.grid.hop);
    this.resampler.flush();
    while (this.held.count <= hopCount) this.advance();
    if (this.redoAt !== undefined) this.redo();
    while (this.released < this.held.count) this.release();
    this.next.flush();
  }

  reset(): void {
    for (const part of [this.resampler, this.search, this.held, this.streams.microphones, this.streams.playback])
      part.reset();
    this.suppressor = new Suppressor(this.settings, this.grid, this.options.channelCount);
    this.filter = this.redoAt = undefined;
    this.isProven = false;
    this.released = this.fruitlessSearches = 0;
    this.next.reset();
  }

  private addPlayback(block: Block): void {
    this.streams.playback.add(block);
    this.search.addPlayback(block);
  }

  private advance(): void {
    const index = this.held.count;
    this.listen(index);
    const v = vectors();
    this.cancel(v, index, this.held.add(), true);
    if (this.filter) {
      this.isProven ||= this.filter.removedRatio > this.settings.provenRatio;
      if (this.filter.gain.hasChanged) this.planRedo();
    }
    if (index === this.redoAt) this.redo();
    if (this.held.count - this.released > this.heldCount) this.release();
  }

  /** Gives the search the first microphone that has sound, and follows what it finds. */
  private listen(index: number): void {
    const { hop, sampleRate } = this.grid;
    let v = vectors();
    for (let channel = 0; channel < this.options.channelCount; channel++) {
      const samples = this.streams.microphones.load(v, channel, index * hop, hop);
      v.store(this.guide[0], samples);
      if (v.dot(samples, samples) > 0) break;
    }
    this.search.addMicrophone(this.guide);
    if (index % this.searchHops !== HOPS_PER_STEP / 2) return;
    v = vectors();
    const seconds = this.search.search(v, (this.filter?.clock.drifted ?? 0) / sampleRate);
    if (seconds !== undefined) this.follow(v, index, seconds);
  }

  private follow(v: Vectors, index: number, seconds: number): void {
    const { hop, sampleRate } = this.grid;
    const { jumpSeconds, jumpRatio, marginSeconds, provenRatio } = this.settings;
    const known = this.filter ? (this.filter.clock.delayAt(index * hop) + this.margin) / sampleRate : Number.NaN;
    const isNew =
      !this.filter ||
      (Math.abs(seconds - known) > jumpSeconds &&
        this.search.heightAt(seconds) > jumpRatio * this.search.heightAt(known));
    this.filter ??= new EchoFilter(this.settings, this.grid, this.streams);
    const { clock, gain, removedRatio } = this.filter;
    // A clear echo of which nothing is removed has come back after the filter had learnt that it was gone.
    this.fruitlessSearches = removedRatio < provenRatio && !isNew ? this.fruitlessSearches + 1 : 0;
    if (!isNew && this.fruitlessSearches < 4) return;
    this.fruitlessSearches = 0;
    gain.doubt();
    this.planRedo();
    if (!isNew) return;
    const delay = Math.round(Math.max((seconds - marginSeconds) * sampleRate, Math.min(0, clock.drifted) - this.lead));
    this.margin = seconds * sampleRate - delay;
    clock.set(index * hop, delay);
    this.filter.seek(v, index);
  }

  /** Fills a frame for `held`. */
  private cancel(v: Vectors, index: number, frame: Float32Array, learns: boolean): void {
    const { hop } = this.grid;
    const { channelCount } = this.options;
    if (
      this.filter?.cancel(v, index, frame, learns) &&
      this.isProven &&
      !(this.options.mayBeMiswired && this.filter.silentCount >= 2)
    ) {
      frame.set(this.filter.gain.misalignment, channelCount * hop);
      return;
    }
    for (let channel = 0; channel < channelCount; channel++) {
      frame.set(v.view(this.streams.microphones.load(v, channel, index * hop, hop), hop), channel * hop);
    }
    frame.fill(0, channelCount * hop);
  }

  private planRedo(): void {
    const { holdSeconds, noticeSeconds } = this.settings;
    if (this.heldCount > 0)
      this.redoAt ??= this.held.count + Math.round(this.heldCount * (1 - noticeSeconds / holdSeconds));
  }

  /** Filters the held hops again with the path as it is now known, from the hop on at which that began to be better. */
  private redo(): void {
    const { held, released, filter } = this;
    this.redoAt = undefined;
    if (!filter || !this.isProven) return;
    const energyOf = (v: Vectors, frame: Float32Array) => {
      const errors = v.load(frame.subarray(0, -this.settings.bandCount));
      return v.dot(errors, errors) + 1e-30;
    };
    filter.seek(vectors(), released);
    const frames: Float32Array[] = [];
    let [loss, worstLoss, start] = [0, 0, 0];
    for (let index = released; index < held.count; index++) {
      const v = vectors();
      const frame = held.at(index).slice();
      this.cancel(v, index, frame, false);
      frames.push(frame);
      loss += Math.log(energyOf(v, frame) / energyOf(v, held.at(index)));
      if (loss > worstLoss) [worstLoss, start] = [loss, frames.length];
    }
    for (let place = start; place < frames.length; place++) held.at(released + place).set(frames[place]);
  }

  private release(): void {
    const { hop, fftSize, sampleRate } = this.grid;
    const { microphones, playback } = this.streams;
    const { bandCount, maxDelaySeconds, tailSeconds, transformSeconds } = this.settings;
    const index = this.released++;
    const v = vectors();
    const frame = v.load(this.held.at(index));
    const channels = Array.from({ length: this.options.channelCount }, (_, channel) => channel);
    const output = this.suppressor.suppress(
      v,
      channels.map((channel) => microphones.load(v, channel, index * hop, hop)),
      channels.map((channel) => v.slice(frame, channel * hop, hop)),
      v.slice(frame, channels.length * hop, bandCount),
    );
    const count = Math.min(hop, microphones.end - (index - 1) * hop);
    microphones.discard(index * hop - fftSize);
    const pastSeconds = maxDelaySeconds + tailSeconds + 2 * transformSeconds;
    playback.discard(Math.floor(index * hop - pastSeconds * sampleRate - (this.filter?.clock.drifted ?? 0)));
    if (index > 0 && count > 0)
      this.next.push(count < hop ? output.map((samples) => samples.subarray(0, count)) : output);
  }
}
