import { allocateChannels, type Block, cutBlock, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { Resampler } from '../dsp/resampler.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { TINY, type Vectors, vectors } from '../kernels/vectors.ts';
import { DelaySearch } from './delay-search.ts';
import { EchoFilter } from './echo-filter.ts';
import { INTERPOLATION_REACH } from './reference.ts';
import { ECHO, type EchoGrid, type EchoSettings, echoGrid, HOPS_PER_STEP, type Piece } from './settings.ts';
import { keepSilence, SILENT_RUN } from './silence.ts';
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

/** The fit of the drift is linear in the lateness, which holds better in a second round. */
const DRIFT_ROUNDS = 2;

/**
 * Takes a loudspeaker's echo out of the microphones, given what it plays. Until an echo is found and the filter is seen
 * to remove it, the samples pass untouched. Live, it adds no latency unless the playback must be resampled.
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
  /** Samples by which the microphones wait for the playback. */
  private readonly wait: number;
  /** Hops that are filtered and not yet handed on, in a ring. */
  private readonly held: FilteredHop[] = [];
  private readonly heldCount: number;
  private filter: EchoFilter;
  private suppressor: Suppressor;
  private state: 'searching' | 'trying' | 'cancelling' = 'searching';
  /** Whether the echo is taken off the hop in hand. */
  private isSubtracting = false;
  /** Samples that have been filtered. */
  private position = 0;
  /** Hops that have been handed on, and the one at which the held ones are to be filtered again. */
  private released = 0;
  private redoAt?: number;

  constructor(options: EchoCancellerOptions, next: Stage<Block>) {
    const { sampleRate, channelCount, playback, live } = options;
    this.options = options;
    this.next = next;
    this.settings = { ...ECHO, ...options.settings };
    const { maxDelaySeconds, holdSeconds } = this.settings;
    this.grid = echoGrid(sampleRate, live, this.settings);
    this.resampler = new Resampler(
      { channelCount: playback.channelCount, fromRate: playback.sampleRate, toRate: sampleRate },
      sink((block) => this.addPlayback(block)),
    );
    this.wait = Math.ceil((this.resampler.latencySamples * sampleRate) / playback.sampleRate) - this.grid.earliestDelay;
    this.heldCount = live ? 0 : this.hopsIn(holdSeconds);
    this.latencySamples = this.wait + (live ? 0 : (this.heldCount + 1) * this.grid.hop - 1);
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
    const end = this.microphones.end - this.wait;
    this.advanceTo(this.options.live ? end : end - (end % this.grid.hop));
  }

  flush(): void {
    this.resampler.flush();
    const { hop } = this.grid;
    const { end } = this.microphones;
    this.advanceTo(this.options.live ? end : hop * Math.ceil(end / hop));
    if (this.redoAt !== undefined) this.redo();
    while (this.released + 1 <= this.position / hop) this.release();
    this.next.flush();
  }

  reset(): void {
    const { settings, grid, microphones, playback } = this;
    for (const part of [this.resampler, this.search, microphones, playback]) part.reset();
    this.filter = new EchoFilter(settings, grid, microphones, playback);
    this.suppressor = new Suppressor(settings, grid, microphones.channelCount, playback.channelCount);
    this.state = 'searching';
    this.position = this.released = 0;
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

  private advanceTo(end: number): void {
    const { hop, sliceLength } = this.grid;
    while (this.position < end) {
      const index = Math.floor(this.position / hop);
      const from = this.position - index * hop;
      const piece = { index, from, count: Math.min(end - this.position, sliceLength - (from % sliceLength)) };
      this.cancel(vectors(), piece, this.heldAt(index));
      this.position += piece.count;
      if (this.options.live) this.emit(piece);
      if (this.position % sliceLength > 0) continue;
      const { pathStart } = this.filter;
      this.filter.learn(vectors(), this.position);
      if (this.position % hop === 0) this.endHop(index, pathStart);
    }
  }

  /** Looks for the echo after a whole hop, before which the path was thought to begin at `pathStart`. */
  private endHop(index: number, pathStart: number): void {
    const { filter, settings } = this;
    if (this.state === 'trying' && filter.removedRatio > settings.provenRatio) this.state = 'cancelling';

    const { errors } = this.heldAt(index);
    this.search.addMicrophone([errors.find((samples) => samples.some(Boolean)) ?? errors[0]]);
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
    if (index - this.released >= this.heldCount) this.release();
  }

  /** Takes up an echo that the search has found, from a hop on. */
  private follow(v: Vectors, index: number, delaySeconds: number): void {
    const { hop, sampleRate, earliestDelay } = this.grid;
    const { headSeconds, marginSeconds, foundSeconds } = this.settings;
    const { filter } = this;
    const { clock } = filter.reference;
    const earliest = earliestDelay + Math.min(0, Math.round(clock.drifted));
    const room = delaySeconds * sampleRate - earliest;
    // Where there is little room before the echo, the filter shares it with the interpolation and the drift.
    const margin = Math.min(marginSeconds * sampleRate, Math.max(room / 2, INTERPOLATION_REACH));
    const start = earliest + Math.max(0, Math.round(room - margin));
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

  /** Takes the echo off a piece, into the arrays of its hop. */
  private cancel(v: Vectors, piece: Piece, result: FilteredHop): void {
    const { filter, microphones } = this;
    const { reference } = filter;
    const { hop } = this.grid;
    const { index, from, count } = piece;
    const start = index * hop + from;
    if (from === 0) {
      this.isSubtracting =
        this.state === 'cancelling' && !(this.options.mayBeMiswired && this.silentCount(v, start) >= 2);
      if (this.isSubtracting) filter.beginHop(v, index);
    }
    if (this.state !== 'searching') reference.advanceTo(v, start + count);
    const hasEcho = this.isSubtracting && !reference.isSilent;
    for (const [channel, errors] of result.errors.entries()) {
      const recent = microphones.load(v, channel, start + 1 - SILENT_RUN, count + SILENT_RUN - 1);
      const heard = v.slice(recent, SILENT_RUN - 1, count);
      errors.set(
        v.view(hasEcho ? keepSilence(v, v.sub(heard, filter.echo(v, channel, piece)), recent) : heard, count),
        from,
      );
      v.release(recent);
    }
    for (const [channel, samples] of result.played.entries())
      v.store(samples, reference.played(v, channel, index, hop));
    if (hasEcho) result.remainingGains.set(filter.gain.remainingGains);
    else result.remainingGains.fill(0);
  }

  /** How many microphones were silent in the hop before a position. */
  private silentCount(v: Vectors, position: number): number {
    const { hop } = this.grid;
    let count = 0;
    for (let channel = 0; channel < this.microphones.channelCount; channel++) {
      if (v.maximum(v.abs(this.microphones.load(v, channel, position - hop, hop))) === 0) count++;
    }
    return count;
  }

  /** Filters the held hops again with the path as it is now known, and takes the stretch in which that does best. */
  private redo(): void {
    const { released, filter } = this;
    const { hop } = this.grid;
    const end = this.position / hop;
    this.redoAt = undefined;
    if (this.state !== 'cancelling') return;
    for (let round = 0; round < DRIFT_ROUNDS; round++)
      filter.fitDrift(vectors(), Math.max(released, filter.pathStart), end);
    const energyOf = (v: Vectors, { errors }: FilteredHop) =>
      errors.map(v.load).reduce((sum, samples) => sum + v.dot(samples, samples), TINY);
    filter.reference.rewind(released);
    const results: FilteredHop[] = [];
    const benefits: number[] = [];
    for (let index = released; index < end; index++) {
      const v = vectors();
      const result = this.makeHop();
      this.cancel(v, { index, from: 0, count: hop }, result);
      if (index % HOPS_PER_STEP === 0) filter.assess(v, index);
      results.push(result);
      benefits.push(Math.log(energyOf(v, this.heldAt(index)) / energyOf(v, result)));
    }
    const [first, last] = bestStretch(benefits);
    for (let place = first; place < last; place++) Object.assign(this.heldAt(released + place), results[place]);
  }

  /** Lets go of the oldest hop. Live, it has been handed on, and sets the next one's gains; offline, the next sets its own. */
  private release(): void {
    const { hop, sampleRate } = this.grid;
    const { microphones, playback } = this;
    const index = this.released++;
    this.suppressor.analyse(vectors(), this.heldAt(Math.min(index + 1, Math.floor(this.position / hop) - 1)));
    if (!this.options.live) this.emit({ index, from: 0, count: Math.min(hop, microphones.end - index * hop) });
    const oldest = index * hop - this.pastSamples;
    microphones.discard(oldest);
    playback.discard(
      Math.floor(oldest - this.settings.maxDelaySeconds * sampleRate - this.filter.reference.clock.drifted),
    );
  }

  private emit(piece: Piece): void {
    this.next.push(this.suppressor.suppress(vectors(), this.heldAt(piece.index).errors, piece));
  }
}

/** The start and the end of the run of values with the highest sum. */
function bestStretch(values: readonly number[]): [number, number] {
  let best: [number, number] = [0, 0];
  let [highest, sum, start] = [0, 0, 0];
  for (const [place, value] of values.entries()) {
    sum += value;
    if (sum <= 0) [sum, start] = [0, place + 1];
    else if (sum > highest) [highest, best] = [sum, [start, place + 1]];
  }
  return best;
}
