import { isSilent, PresentChannels } from '../channels/present-channels.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import type { Stage } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { Predictor } from './predictor.ts';
import { DEREVERBERATION_SETTINGS } from './settings.ts';
import { BAND_WIDTH } from './taps.ts';

/** Settings of a `Dereverberation`. */
export interface DereverberationOptions {
  layout: StftLayout;
  channelCount: number;
  /** Frequencies above this pass untouched. */
  topHz: number;
  /** How long frames wait, so that their filter is also learnt from what follows them. 0 is live. */
  lookAheadSeconds: number;
  /** By default it acts only where that is seen to help. */
  always?: boolean;
}

const OFFLINE_BATCH_FRAMES = 32;

/** Takes the late reverberation out of every channel, by predicting it from earlier frames of all channels. */
export class Dereverberation implements Stage<Spectra> {
  private readonly options: DereverberationOptions;
  private readonly next: Stage<Spectra>;
  readonly latencyFrames: number;
  private readonly isLive: boolean;
  /** The frames that are to be handed on, a batch at a time. */
  private readonly waiting: FrameHistory;
  private readonly batch: number;
  private readonly tapIndices: Float32Array;
  private predictor!: Predictor;
  private present!: PresentChannels;
  private emitted = 0;
  private owesUpdate = false;

  constructor(options: DereverberationOptions, next: Stage<Spectra>) {
    this.options = options;
    this.next = next;
    const { layout, channelCount, lookAheadSeconds } = options;
    this.isLive = lookAheadSeconds === 0;
    this.batch = this.isLive ? 1 : OFFLINE_BATCH_FRAMES;
    this.latencyFrames = this.isLive ? 0 : Math.round(lookAheadSeconds / layout.hopSeconds) + this.batch - 1;
    this.waiting = new FrameHistory(2 * layout.width * channelCount, this.latencyFrames + 1);
    this.start();
    const { taps } = this.predictor;
    this.tapIndices = taps.indices(taps.lags, this.batch, 1);
  }

  push(spectra: Spectra): void {
    const { predictor, waiting } = this;
    const { period } = predictor;
    this.catchUp();
    waiting.add().set(spectra);
    const hasLost = this.present.update(spectra);
    this.present.readmit(waiting.count - 1);
    if (hasLost) for (const channel of this.present.absent) predictor.forget(channel);
    predictor.add(spectra, this.present.reference);
    this.owesUpdate = this.isLive;
    if (!this.isLive && waiting.count % period === 0) predictor.learnAhead(waiting.count - period);
    if (waiting.count - this.emitted > this.latencyFrames) this.emit();
  }

  idle(): void {
    if (this.owesUpdate) this.catchUp();
    else this.next.idle?.();
  }

  flush(): void {
    const unlearnt = this.waiting.count % this.predictor.period;
    if (!this.isLive && unlearnt > 0) this.predictor.learnAhead(this.waiting.count - unlearnt);
    while (this.emitted < this.waiting.count) this.emit();
    this.next.flush();
  }

  reset(): void {
    this.waiting.reset();
    this.start();
    this.next.reset();
  }

  private start(): void {
    const { layout, channelCount, topHz, always = false } = this.options;
    this.predictor = new Predictor({
      layout,
      channelCount,
      topHz,
      always,
      mode: this.isLive ? 'live' : 'offline',
      keptFrames: this.latencyFrames + 1,
    });
    this.present = new PresentChannels(channelCount, layout.width);
    this.emitted = 0;
    this.owesUpdate = false;
  }

  /** Live, the bands take turns, so that no frame takes long. */
  private catchUp(): void {
    const heard = this.waiting.count;
    const { period } = this.predictor;
    if (this.owesUpdate) this.predictor.learnInTurn(heard - period, heard % period, period);
    this.owesUpdate = false;
  }

  private emit(): void {
    const { predictor, waiting } = this;
    const { strength } = predictor;
    const count = Math.min(this.batch, waiting.count - this.emitted);
    if (strength > 0) {
      const v = vectors();
      const bands = predictor.predict(v, this.emitted, this.tapIndices);
      for (let frame = 0; frame < count; frame++) this.subtract(v, bands, frame, strength);
    }
    for (let frame = 0; frame < count; frame++) this.next.push(waiting.at(this.emitted++));
  }

  private subtract(v: Vectors, bands: Vector, frame: number, strength: number): void {
    const { layout, channelCount } = this.options;
    const { width } = layout;
    const { frameLength } = this.predictor.taps;
    const spectra = this.waiting.at(this.emitted + frame);
    const reverberation = v.fill(2 * width * channelCount, 0);
    for (let row = 0; row < 2 * channelCount; row++) {
      // A channel that is left out must stay silent for the stages that follow.
      if (isSilent(spectra, row >> 1, width)) continue;
      const start = frame * frameLength + row * BAND_WIDTH;
      v.place(reverberation, row * width, v.columns(bands, this.batch * frameLength, start, BAND_WIDTH));
    }
    const input = v.load(spectra);
    const isSound = v.greater(
      v.affine(v.norms(input, width), DEREVERBERATION_SETTINGS.mostGain, 0),
      v.norms(v.sub(input, reverberation), width),
    );
    v.store(spectra, v.mix(input, 1, v.scaleBins(reverberation, isSound, width), -strength));
    v.release(reverberation);
  }
}
