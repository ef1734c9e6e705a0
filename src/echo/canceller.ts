import { allocateChannels, type Block, cutBlock, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { Resampler } from '../dsp/resampler.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { TINY, type Vectors, vectors } from '../kernels/vectors.ts';
import { DelaySearch } from './delay-search.ts';
import { EchoFilter } from './echo-filter.ts';
import { INTERPOLATION_REACH } from './reference.ts';
import { ECHO, type EchoGrid, type EchoSettings, echoGrid, HOPS_PER_STEP } from './settings.ts';
import { type FilteredHop, Suppressor } from './suppressor.ts';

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
  private readonly microphones: SampleQueue;
  private readonly playback: SampleQueue;
  private readonly resampler: Resampler;
  private readonly search: DelaySearch;
  /** Samples for which a hop waits, and of those the ones by which its echo may precede the playback. */
  private readonly wait: number;
  private readonly lead: number;
  /** Hops that are filtered and not yet handed on, in a ring. */
  private readonly held: FilteredHop[] = [];
  private readonly heldCount: number;
  private filter: EchoFilter;
  private suppressor: Suppressor;
  private state: 'searching' | 'trying' | 'cancelling' = 'searching';
  /** Hops that have been filtered and handed on, and the one at which the held ones are to be filtered again. */
  private filtered = 0;
  private released = 0;
  private redoAt?: number;

  constructor(options: EchoCancellerOptions, next: Stage<Block>) {
    const { sampleRate, channelCount, playback, live } = options;
    this.options = options;
    this.next = next;
    this.settings = { ...ECHO, ...options.settings };
    const { maxDelaySeconds, marginSeconds, holdSeconds } = this.settings;
    this.grid = echoGrid(sampleRate, this.settings);
    this.resampler = new Resampler(
      { channelCount: playback.channelCount, fromRate: playback.sampleRate, toRate: sampleRate },
      sink((block) => this.addPlayback(block)),
    );
    this.lead = Math.round((live ? LIVE_LEAD_SECONDS : maxDelaySeconds + 2 * marginSeconds) * sampleRate);
    this.wait =
      this.lead + INTERPOLATION_REACH + Math.ceil((this.resampler.latencySamples * sampleRate) / playback.sampleRate);
    this.heldCount = live ? 0 : this.hopsIn(holdSeconds);
    this.latencySamples = this.wait + (this.heldCount + 2) * this.grid.hop - 1;
    const capacity = this.latencySamples + this.pastSamples + MAX_BLOCK_LENGTH;
    this.microphones = new SampleQueue(channelCount, capacity);
    this.playback = new SampleQueue(playback.channelCount, capacity + 2 * maxDelaySeconds * sampleRate);
    this.search = new DelaySearch(this.settings, sampleRate, playback.channelCount, live ? 0 : maxDelaySeconds);
    this.filter = new EchoFilter(this.settings, this.grid, this.microphones, this.playback);
    this.suppressor = new Suppressor(this.settings, this.grid, channelCount, playback.channelCount);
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
    this.microphones.add(block);
    while ((this.filtered + 1) * this.grid.hop + this.wait <= this.microphones.end) this.advance();
  }

  flush(): void {
    this.resampler.flush();
    while ((this.filtered - 1) * this.grid.hop < this.microphones.end) this.advance();
    if (this.redoAt !== undefined) this.redo();
    while (this.released < this.filtered) this.release();
    this.next.flush();
  }

  reset(): void {
    const { settings, grid, microphones, playback } = this;
    for (const part of [this.resampler, this.search, microphones, playback]) part.reset();
    this.filter = new EchoFilter(settings, grid, microphones, playback);
    this.suppressor = new Suppressor(settings, grid, microphones.channelCount, playback.channelCount);
    this.state = 'searching';
    this.filtered = this.released = 0;
    this.redoAt = undefined;
    this.next.reset();
  }

  /** How far back the filter may read, besides the delay. */
  private get pastSamples(): number {
    const { reusedPastSeconds, tailSeconds } = this.settings;
    return Math.ceil((reusedPastSeconds + tailSeconds) * this.grid.sampleRate) + 2 * this.grid.fftSize;
  }

  private hopsIn(seconds: number): number {
    return Math.round(seconds / this.grid.hopSeconds);
  }

  private addPlayback(block: Block): void {
    this.playback.add(block);
    this.search.addPlayback(block);
  }

  private heldAt(index: number): FilteredHop {
    const place = index % (this.heldCount + 1);
    this.held[place] ??= this.makeHop();
    return this.held[place];
  }

  private makeHop(): FilteredHop {
    const { hop } = this.grid;
    return {
      errors: allocateChannels(this.microphones.channelCount, hop),
      played: allocateChannels(this.playback.channelCount, hop),
      remainingGains: new Float32Array(this.settings.bandCount),
    };
  }

  private advance(): void {
    const index = this.filtered++;
    const { filter, settings } = this;
    const { pathStart } = filter;
    const result = this.heldAt(index);
    const guide = this.cancel(vectors(), index, result, true);
    if (this.state === 'trying' && filter.removedRatio > settings.provenRatio) this.state = 'cancelling';

    this.search.addMicrophone([result.errors[guide]]);
    if (index % (HOPS_PER_STEP * this.hopsIn(this.search.intervalSeconds / HOPS_PER_STEP)) === HOPS_PER_STEP / 2) {
      const v = vectors();
      const seconds = this.search.search(v, filter.reference.clock.drifted / this.grid.sampleRate);
      // While the filter does its work, a peak is a reflection that it has yet to learn.
      if (seconds !== undefined && filter.removedRatio < settings.provenRatio) this.follow(v, index + 1, seconds);
    }

    if (this.heldCount > 0 && (filter.pathStart !== pathStart || this.state === 'trying')) {
      this.redoAt ??= index + this.hopsIn(settings.holdSeconds - settings.noticeSeconds);
    }
    if (index === this.redoAt) this.redo();
    if (this.filtered - this.released > this.heldCount) this.release();
  }

  /** Takes up an echo that the search has found, from a hop on. */
  private follow(v: Vectors, index: number, delaySeconds: number): void {
    const { hop, sampleRate } = this.grid;
    const { headSeconds, marginSeconds, foundSeconds } = this.settings;
    const { filter } = this;
    const { clock } = filter.reference;
    const start = Math.round(
      Math.max((delaySeconds - marginSeconds) * sampleRate, Math.min(0, clock.drifted) - this.lead),
    );
    const tap = start - clock.delayAt(index * hop);
    const isInHead =
      this.state !== 'searching' && tap > (-marginSeconds * sampleRate) / 2 && tap < headSeconds * sampleRate;
    // A filter that has just begun needs time, and no new start.
    if (isInHead && index - filter.pathStart < this.hopsIn(this.settings.reusedPastSeconds)) return;
    clock.set(index * hop, start);
    filter.restart(v, index - this.hopsIn(foundSeconds), this.search.powerRatio * this.microphones.channelCount);
    filter.reference.rewind(filter.pathStart);
    this.search.forget();
    if (this.state === 'searching') this.state = 'trying';
  }

  /** Filters a hop, and gives the first microphone that has sound in it. */
  private cancel(v: Vectors, index: number, result: FilteredHop, learns: boolean): number {
    const { filter, microphones } = this;
    const { hop, fftSize } = this.grid;
    const { reference } = filter;
    const sounding: number[] = [];
    for (const [channel, samples] of result.errors.entries()) {
      microphones.copyTo(samples, channel, index * hop);
      if (samples.some(Boolean)) sounding.push(channel);
    }
    result.remainingGains.fill(0);
    if (this.state !== 'searching') reference.advanceTo(v, index);
    for (const [channel, samples] of result.played.entries())
      v.store(samples, reference.played(v, channel, index, hop));
    if (reference.isSilent) return sounding[0] ?? 0;

    const echoes = filter.echoes(v, index);
    const isMiswired = this.options.mayBeMiswired && echoes.length - sounding.length >= 2;
    if (this.state === 'cancelling' && !isMiswired) {
      for (const channel of sounding) {
        const samples = result.errors[channel];
        v.store(samples, v.sub(v.load(samples), v.slice(echoes[channel], fftSize - hop, hop)));
      }
      result.remainingGains.set(filter.gain.remainingGains);
    }
    if (learns) filter.learn(v, index, echoes);
    return sounding[0] ?? 0;
  }

  /** Filters the held hops again with the path as it is now known, from the hop on at which that began to be better. */
  private redo(): void {
    const { released, filtered } = this;
    this.redoAt = undefined;
    if (this.state !== 'cancelling') return;
    const energyOf = (v: Vectors, { errors }: FilteredHop) =>
      errors.map(v.load).reduce((sum, samples) => sum + v.dot(samples, samples), TINY);
    this.filter.reference.rewind(released);
    const results: FilteredHop[] = [];
    let [loss, worstLoss, start] = [0, 0, 0];
    for (let index = released; index < filtered; index++) {
      const v = vectors();
      const result = this.makeHop();
      this.cancel(v, index, result, false);
      results.push(result);
      loss += Math.log(energyOf(v, result) / energyOf(v, this.heldAt(index)));
      if (loss > worstLoss) [worstLoss, start] = [loss, results.length];
    }
    for (let place = start; place < results.length; place++)
      Object.assign(this.heldAt(released + place), results[place]);
  }

  private release(): void {
    const { hop, sampleRate } = this.grid;
    const { microphones, playback } = this;
    const index = this.released++;
    const output = this.suppressor.suppress(vectors(), this.heldAt(index));
    const count = Math.min(hop, microphones.end - (index - 1) * hop);
    const oldest = index * hop - this.pastSamples;
    microphones.discard(oldest);
    playback.discard(
      Math.floor(oldest - this.settings.maxDelaySeconds * sampleRate - this.filter.reference.clock.drifted),
    );
    if (index > 0 && count > 0)
      this.next.push(count < hop ? output.map((samples) => samples.subarray(0, count)) : output);
  }
}
