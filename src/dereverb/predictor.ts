import { FrameHistory } from '../dsp/frame-history.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { BandPredictor, type Lesson } from './band-predictor.ts';
import { learningStride } from './learning-stride.ts';
import type { Mode } from './mode.ts';
import { SustainDetector } from './sustain.ts';
import { BAND_WIDTH, Taps } from './taps.ts';

const LESSON_FRAMES = 32;
/** Live, the highest bands are left out where a frame would have to teach more than this. */
const LIVE_BANDS_PER_FRAME = 2;
/** A few bands below this always learn, and their benefit decides for all. */
const PROBE_TOP_HZ = 1000;
const PROBE_COUNT = 4;
/** Benefits in decibels. Between them, the prediction fades in. */
const USELESS_DB = 0.2;
const USEFUL_DB = 0.3;
/** A band whose own filter does worse than this is left alone. */
const HARMFUL_DB = -0.8;
/** Once the probes have shown no clear benefit for this long, the other bands rest and nothing is predicted. */
const PATIENCE_SECONDS = 8;
/** Speech without a room hovers near the benefits above, so it takes this much to end a rest. */
const WAKING_DB = 0.35;
/** A room changes slowly, so a band that knows it attends only one lesson in this many. */
const REVISION_PERIODS = { offline: 3, live: 5, resting: 6 };
const DB_PER_NEPER = 10 / Math.LN10;

export interface PredictorOptions {
  layout: StftLayout;
  channelCount: number;
  topHz: number;
  /** How many frames before the newest must stay at hand. */
  keptFrames: number;
  /** Predicts whether or not that helps. */
  always: boolean;
  mode: Mode;
}

/** Predicts the late reverberation of all bands, and judges whether that helps. */
export class Predictor {
  private readonly options: PredictorOptions;
  readonly taps: Taps;
  readonly bands: BandPredictor[];
  /** Frames from one lesson to the next. */
  readonly period: number;
  /** From one frame that is learnt from to the next. */
  private readonly stride: number;
  private readonly history: FrameHistory;
  /** For each frame, in each lane, whether it is to be learnt from. */
  private readonly usable: FrameHistory;
  private readonly sustain: SustainDetector;
  private readonly probeSpacing: number;
  private readonly indices: Record<'frames' | 'taps' | 'tapsAndFrames', Float32Array>;
  private readonly channelSum: Float32Array;
  private lastUsefulFrame = 0;
  private isResting = false;

  constructor(options: PredictorOptions) {
    this.options = options;
    const { layout, channelCount, topHz, keptFrames } = options;
    const taps = new Taps(layout, channelCount);
    const bandsBelow = (hz: number) => Math.floor(Math.min(layout.binCount, hz / layout.binHz) / BAND_WIDTH);
    this.taps = taps;
    // Live, a filter serves while it is still young, and then even frames that overlap much have something to add.
    this.stride = options.mode === 'live' ? 1 : learningStride(layout.hopSeconds);
    this.period = LESSON_FRAMES * this.stride;
    const mostBands = options.mode === 'live' ? LIVE_BANDS_PER_FRAME * this.period : Number.POSITIVE_INFINITY;
    this.bands = Array.from({ length: Math.min(bandsBelow(topHz), mostBands) }, () => new BandPredictor(taps));
    const capacity = keptFrames + this.period + taps.span;
    this.history = new FrameHistory(taps.frameLength * this.bands.length, capacity);
    this.usable = new FrameHistory(BAND_WIDTH, capacity);
    this.sustain = new SustainDetector(layout);
    this.probeSpacing = Math.max(1, Math.floor(bandsBelow(Math.min(topHz, PROBE_TOP_HZ)) / PROBE_COUNT));
    const indices = (lags: number[]) => taps.indices(lags, LESSON_FRAMES, this.stride);
    this.indices = { frames: indices([0]), taps: indices(taps.lags), tapsAndFrames: indices([...taps.lags, 0]) };
    this.channelSum = new Float32Array(taps.frameLength * BAND_WIDTH).map((_, index) =>
      Number(Math.floor(index / BAND_WIDTH) % BAND_WIDTH === index % BAND_WIDTH),
    );
  }

  /** From 0 to 1: how much of the prediction is to be taken off. */
  get strength(): number {
    return this.isResting ? 0 : Math.min(1, Math.max(0, (this.benefitDb - USELESS_DB) / (USEFUL_DB - USELESS_DB)));
  }

  private get benefitDb(): number {
    if (this.options.always) return Number.POSITIVE_INFINITY;
    let benefit = 0;
    for (let probe = 1; probe <= PROBE_COUNT; probe++) benefit += this.bands[probe * this.probeSpacing - 1].benefit;
    return (DB_PER_NEPER * benefit) / PROBE_COUNT;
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

  /** Teaches the period that starts at frame `first` to every `bandStep`th band from `firstBand` on. */
  learn(first: number, firstBand: number, bandStep: number, isNew: boolean): void {
    const { layout } = this.options;
    if (this.benefitDb >= (this.isResting ? WAKING_DB : USEFUL_DB)) this.lastUsefulFrame = first;
    this.isResting = (first - this.lastUsefulFrame) * layout.hopSeconds > PATIENCE_SECONDS;
    const lessonNumber = Math.floor(first / this.period);
    const v = vectors();
    let lesson: Lesson | undefined;
    let run: Vector | undefined;
    for (let index = firstBand; index < this.bands.length; index += bandStep) {
      if (!this.attends(index, lessonNumber, isNew)) continue;
      lesson ??= this.lesson(v, first);
      if (lesson.seconds === 0) return;
      run ??= this.history.load(v, first - this.taps.span, this.taps.span + this.period);
      const band = this.band(v, run, index);
      this.bands[index].learn(v, band, lesson, isNew);
      v.release(band);
    }
  }

  /**
   * The reverberation of every `step`th frame from `first` on whose taps are given, band after band: a row of
   * `BAND_WIDTH` bins for each frame, channel and part.
   */
  predict(v: Vectors, first: number, step: number, tapIndices: Float32Array): Vector {
    const { span, lags, frameLength } = this.taps;
    const count = tapIndices.length / lags.length;
    const all = v.fill(this.bands.length * count * frameLength, 0);
    const run = this.history.load(v, first - span, span + step * (count - 1) + 1);
    const indices = v.load(tapIndices);
    for (let index = 0; index < this.bands.length; index++) {
      const { benefit, handicap } = this.bands[index];
      if (DB_PER_NEPER * (benefit - handicap) < HARMFUL_DB && !this.options.always) continue;
      const band = this.band(v, run, index);
      v.place(all, index * count * frameLength, this.bands[index].predict(v, band, indices));
      v.release(band);
    }
    return all;
  }

  private attends(index: number, lessonNumber: number, isNew: boolean): boolean {
    if (this.isResting && !this.isProbe(index)) return false;
    const revisionPeriod = REVISION_PERIODS[this.isResting ? 'resting' : this.options.mode];
    return !isNew || !this.bands[index].isSettled || (lessonNumber + index) % revisionPeriod === 0;
  }

  private lesson(v: Vectors, first: number): Lesson {
    const usable = this.usable.load(v, first, LESSON_FRAMES, this.stride);
    return {
      frames: v.load(this.indices.frames),
      taps: v.load(this.indices.taps),
      tapsAndFrames: v.load(this.indices.tapsAndFrames),
      channelSum: v.load(this.channelSum),
      usable,
      seconds: (v.sum(usable) / v.length(usable)) * this.period * this.options.layout.hopSeconds,
    };
  }

  private band(v: Vectors, run: Vector, index: number): Vector {
    return v.columns(run, BAND_WIDTH * this.bands.length, BAND_WIDTH * index, BAND_WIDTH);
  }

  private isProbe(index: number): boolean {
    return (index + 1) % this.probeSpacing === 0 && index < PROBE_COUNT * this.probeSpacing;
  }
}
