import { FrameHistory } from '../dsp/frame-history.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { BandPredictor, type FrameBlock } from './band-predictor.ts';
import { DEREVERBERATION_SETTINGS as SETTINGS } from './settings.ts';
import { SustainDetector } from './sustain.ts';
import { BAND_WIDTH, Taps } from './taps.ts';

export interface PredictorOptions {
  layout: StftLayout;
  channelCount: number;
  topHz: number;
  /** How many frames before the newest must stay at hand. */
  keptFrames: number;
  /** Predicts whether or not that helps. */
  always: boolean;
  mode: 'offline' | 'live';
}

/** Predicts the late reverberation of all bands, and judges whether that helps. */
export class Predictor {
  private readonly options: PredictorOptions;
  readonly taps: Taps;
  readonly bands: BandPredictor[];
  /** Frames from one block to the next. */
  readonly period: number;
  /** From one frame that is learnt from to the next. */
  private readonly stride: number;
  private readonly history: FrameHistory;
  /** For each frame, in each lane, whether it is to be learnt from. */
  private readonly usable: FrameHistory;
  private readonly sustain: SustainDetector;
  private readonly probeSpacing: number;
  private readonly indices: Record<'frames' | 'taps' | 'tapsAndFrames', Float32Array>;
  private lastUsefulFrame = 0;
  /** Offline, the frame up to which all bands have learnt. */
  private learntEnd = 0;
  private isResting = false;
  /** A room does not change when a faint talker or an overlap hides it, so a clear gain holds until the rest begins. */
  private isSure = false;

  constructor(options: PredictorOptions) {
    this.options = options;
    const { layout, channelCount, topHz, keptFrames } = options;
    const taps = new Taps(layout, channelCount);
    const bandsBelow = (hz: number) => Math.floor(Math.min(layout.binCount, hz / layout.binHz) / BAND_WIDTH);
    this.taps = taps;
    // Live, a filter serves while it is still young, and then even frames that overlap much have something to add.
    this.stride = options.mode === 'live' ? 1 : Math.max(1, Math.round(SETTINGS.sampleSeconds / layout.hopSeconds));
    this.period = SETTINGS.blockFrames * this.stride;
    const mostBands = options.mode === 'live' ? SETTINGS.liveBandsPerFrame * this.period : Number.POSITIVE_INFINITY;
    this.bands = Array.from(
      { length: Math.min(bandsBelow(topHz), mostBands) },
      () => new BandPredictor(taps, SETTINGS.newShare[options.mode]),
    );
    const capacity = keptFrames + this.period + taps.span;
    this.history = new FrameHistory(taps.frameLength * this.bands.length, capacity);
    this.usable = new FrameHistory(BAND_WIDTH, capacity);
    this.sustain = new SustainDetector(layout);
    this.probeSpacing = Math.max(
      1,
      Math.floor(bandsBelow(Math.min(topHz, SETTINGS.gain.probeTopHz)) / SETTINGS.gain.probeCount),
    );
    const indices = (lags: number[]) => taps.indices(lags, SETTINGS.blockFrames, this.stride);
    this.indices = { frames: indices([0]), taps: indices(taps.lags), tapsAndFrames: indices([...taps.lags, 0]) };
  }

  /** From 0 to 1: how much of the prediction is to be taken off. */
  get strength(): number {
    const { uselessDb, usefulDb } = SETTINGS.gain;
    if (this.isSure) return 1;
    return this.isResting ? 0 : Math.min(1, Math.max(0, (this.gainDb - uselessDb) / (usefulDb - uselessDb)));
  }

  private get gainDb(): number {
    if (this.options.always) return Number.POSITIVE_INFINITY;
    const { probeCount } = SETTINGS.gain;
    let sum = 0;
    for (let probe = 1; probe <= probeCount; probe++) sum += this.bands[probe * this.probeSpacing - 1].gain.potentialDb;
    return sum / probeCount;
  }

  add(spectra: Spectra, reference: number): void {
    const v = vectors();
    const { width } = this.options.layout;
    const frame = v.load(spectra);
    const power = v.norms(v.slice(frame, 2 * width * reference, 2 * width), width);
    const isUsable = !this.sustain.isSustained(v, power) && v.maximum(power) > TINY;
    this.usable.add().fill(Number(isUsable));
    v.store(this.history.add(), v.columns(frame, width, 0, BAND_WIDTH * this.bands.length));
  }

  /** Drops a channel that has failed, with its last frames, which may hold the failure. */
  forget(channel: number): void {
    const { history } = this;
    const length = 2 * BAND_WIDTH * this.bands.length;
    for (let frame = Math.max(0, history.count - history.capacity); frame < history.count; frame++) {
      history.at(frame).fill(0, channel * length, (channel + 1) * length);
    }
    for (const band of this.bands) band.forget(channel);
  }

  /** Live: lets every `bandStep`th band from `firstBand` on learn from the block that starts at frame `first`. */
  learnInTurn(first: number, firstBand: number, bandStep: number): void {
    this.judge(first);
    this.learn(first, (index) => index % bandStep === firstBand && (!this.isResting || this.isProbe(index)));
  }

  /** Offline: the probes learn from that block. The others wait until there is a gain, and then catch up on the kept frames. */
  learnAhead(first: number): void {
    const { period } = this;
    this.learn(first, (index) => this.isProbe(index));
    this.judge(first);
    if (this.strength === 0) return;
    const oldest = period * Math.ceil((this.history.count - this.options.keptFrames) / period);
    for (let start = Math.max(this.learntEnd, Math.min(oldest, first)); start <= first; start += period) {
      this.learn(start, (index) => !this.isProbe(index));
    }
    this.learntEnd = first + period;
  }

  /**
   * The reverberation of the frames from `first` on whose taps are given, band after band: a row of
   * `BAND_WIDTH` bins for each frame, channel and part.
   */
  predict(v: Vectors, first: number, tapIndices: Float32Array): Vector {
    const { span, lags, frameLength } = this.taps;
    const count = tapIndices.length / lags.length;
    const all = v.fill(this.bands.length * count * frameLength, 0);
    const run = this.history.load(v, first - span, span + count);
    const indices = v.load(tapIndices);
    for (let index = 0; index < this.bands.length; index++) {
      if (this.bands[index].gain.actualDb < SETTINGS.gain.harmfulDb && !this.options.always) continue;
      const band = this.band(v, run, index);
      v.place(all, index * count * frameLength, this.bands[index].predict(v, band, indices).data);
      v.release(band);
    }
    return all;
  }

  private judge(frame: number): void {
    const { clearDb, usefulDb, patienceSeconds } = SETTINGS.gain;
    if (this.gainDb >= (this.isResting ? clearDb : usefulDb)) this.lastUsefulFrame = frame;
    this.isResting = (frame - this.lastUsefulFrame) * this.options.layout.hopSeconds > patienceSeconds;
    this.isSure = !this.isResting && (this.isSure || this.gainDb >= clearDb);
  }

  private learn(first: number, isChosen: (band: number) => boolean): void {
    const blockNumber = Math.floor(first / this.period);
    const v = vectors();
    let block: FrameBlock | undefined;
    let run: Vector | undefined;
    for (let index = 0; index < this.bands.length; index++) {
      if (!isChosen(index) || !this.isDue(index, blockNumber)) continue;
      block ??= this.block(v, first);
      if (block.seconds === 0) return;
      run ??= this.history.load(v, first - this.taps.span, this.taps.span + this.period);
      const band = this.band(v, run, index);
      this.bands[index].learn(v, band, block);
      v.release(band);
    }
  }

  private isDue(index: number, blockNumber: number): boolean {
    const blockStep = SETTINGS.blockSteps[this.isResting ? 'resting' : this.options.mode];
    const isTreble = BAND_WIDTH * index * this.options.layout.binHz > SETTINGS.trebleHz;
    if (isTreble && this.options.mode === 'offline' && (blockNumber + index) % 2 > 0) return false;
    return !this.bands[index].isSettled || (blockNumber + index) % blockStep === 0;
  }

  private block(v: Vectors, first: number): FrameBlock {
    const usable = this.usable.load(v, first, SETTINGS.blockFrames, this.stride);
    return {
      frames: v.load(this.indices.frames),
      taps: v.load(this.indices.taps),
      tapsAndFrames: v.load(this.indices.tapsAndFrames),
      usable,
      seconds: (v.sum(usable) / v.length(usable)) * this.period * this.options.layout.hopSeconds,
    };
  }

  private band(v: Vectors, run: Vector, index: number): Vector {
    return v.columns(run, BAND_WIDTH * this.bands.length, BAND_WIDTH * index, BAND_WIDTH);
  }

  private isProbe(index: number): boolean {
    return (index + 1) % this.probeSpacing === 0 && index < SETTINGS.gain.probeCount * this.probeSpacing;
  }
}
