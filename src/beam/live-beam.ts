import { silentChannels } from '../channels/present-channels.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { TINY, vectors } from '../kernels/vectors.ts';
import { StoredCholesky } from '../linalg/cholesky.ts';
import { Matrix, StoredMatrix } from '../linalg/matrix.ts';
import { mixByLevel, OwnChannels } from '../masks/own-channels.ts';
import { noiseMask, onsets, smoothFrames, speechMask } from '../masks/presence.ts';
import { Bins } from './bins.ts';
import { LIVE_TURN_SETTINGS, LiveTalker, LiveTurns } from './live-turns.ts';
import { NOISE_SETTINGS, NoiseCovariance } from './noise-covariance.ts';
import type { TalkerFrame, TalkerStream } from './talker-frame.ts';

export const LIVE_BEAM_SETTINGS = {
  /** It learns from blocks of so many frames, this far apart: closer ones say nearly the same. */
  blockFrames: 8,
  sampleSeconds: 0.016,
  /** A new beam improves with every block, so its first ones are learnt from at twice the pace. */
  hurriedBlocks: 8,
  /** Power iterations for each block. They go on from the last one's result. */
  iterations: 2,
  /** Within a block, the evidence and the lead (evidence × seconds) that another talker needs to take single frames. */
  frameMargin: 0.05,
  frameLead: 0.005,
  /** When a channel returns, what was learnt without it is left this much weight. */
  returnForgetting: 0.05,
  /** So is the noise when the beam is turned, since those who were noise and speech may have changed places. */
  turnForgetting: 0.2,
  /** Each second of sound that only one channel holds has the channels mixed for so long, up to the most. */
  mixingSecondsEach: 20,
  mostMixingSeconds: 30,
};

/** The most times that `learn` yields. */
const STEP_COUNT = 14;

export interface LiveBeamOptions {
  layout: StftLayout;
  channelCount: number;
  /** Seconds by which the talker reaches each channel. Without them, the beam follows whoever speaks. */
  delays?: ArrayLike<number>;
}

/** Gives one stream, of whoever speaks, without waiting. It learns from each block of frames during the next. */
export class LiveBeam implements Stage<Spectra> {
  readonly latencyFrames = 0;
  private readonly options: LiveBeamOptions;
  private readonly next: Stage<TalkerFrame>;
  private readonly bins: Bins;
  private readonly stride: number;
  /** Frames from one block to the next. */
  private readonly period: number;
  private readonly history: FrameHistory;
  private readonly output: [TalkerStream];
  /** What one step of learning leaves for a later one. */
  private readonly power: Float32Array;
  private readonly mask: Float32Array;
  private readonly covariance: StoredMatrix;
  private readonly factor: StoredCholesky;
  private readonly recentPower: Float32Array;
  private delays?: ArrayLike<number>;
  private noise!: NoiseCovariance;
  private turns!: LiveTurns;
  private ownChannels!: OwnChannels;
  private absent: number[] = [];
  private learning?: Iterator<void>;
  private owesStep = false;
  private mixingSeconds = 0;

  constructor(options: LiveBeamOptions, next: Stage<TalkerFrame>) {
    const { layout, channelCount } = options;
    const { blockFrames, sampleSeconds } = LIVE_BEAM_SETTINGS;
    this.options = options;
    this.next = next;
    this.delays = options.delays;
    this.bins = new Bins(layout);
    this.stride = Math.max(1, Math.round(sampleSeconds / layout.hopSeconds));
    this.period = blockFrames * this.stride;
    this.history = new FrameHistory(2 * layout.width * channelCount, 2 * this.period + 1);
    this.output = [{ talker: 0, spectrum: allocateSpectra(layout, 1), presence: 1 }];
    this.power = new Float32Array(blockFrames * layout.width);
    this.mask = this.power.slice();
    this.covariance = new StoredMatrix(channelCount, channelCount, layout.width);
    this.factor = new StoredCholesky(channelCount, layout.width);
    this.recentPower = new Float32Array(layout.width);
    this.start();
  }

  push(spectra: Spectra): void {
    const { history, period } = this;
    const { layout, channelCount } = this.options;
    this.idle();
    history.add().set(spectra);
    const absent = silentChannels(spectra, layout.width);
    if (history.count === 1 || absent.join() !== this.absent.join()) this.changeChannels(absent);
    if (history.count % period === 0) this.learning = this.learn(history.count - period);
    this.owesStep = true;
    const v = vectors();
    v.store(this.output[0].spectrum, this.filter(new Matrix(v, v.load(spectra), channelCount, layout.width)).data);
    this.next.push(this.output);
  }

  /** Takes one frame's share of the steps. */
  idle(): void {
    const pace = this.history.count <= LIVE_BEAM_SETTINGS.hurriedBlocks * this.period ? 2 : 1;
    for (let step = 0; this.owesStep && step < pace * Math.ceil(STEP_COUNT / this.period); step++)
      this.learning?.next();
    this.owesStep = false;
  }

  /** Turns to these delays, or with none follows whoever speaks. */
  steer(delays?: ArrayLike<number>): void {
    const { steering } = this.turns.current;
    this.delays = delays;
    this.startTurns();
    if (!delays) this.turns.current.steering.copyFrom(steering);
    this.noise.isSteeringFixed = delays !== undefined;
    this.noise.forget(LIVE_BEAM_SETTINGS.turnForgetting);
    this.design([this.turns.current, this.turns.challenger]);
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    this.history.reset();
    this.start();
    this.next.reset();
  }

  private start(): void {
    const { layout, channelCount } = this.options;
    this.noise = new NoiseCovariance(this.bins, channelCount, this.delays !== undefined);
    this.ownChannels = new OwnChannels(layout, channelCount, this.stride * layout.hopSeconds);
    this.recentPower.fill(0);
    this.absent = [];
    this.startTurns();
  }

  private startTurns(): void {
    const { layout, channelCount } = this.options;
    this.turns = new LiveTurns(
      () => new LiveTalker(this.bins, channelCount, this.delays),
      this.period * layout.hopSeconds,
    );
    this.learning = undefined;
    this.mixingSeconds = 0;
  }

  /** Learns from the block that starts at a frame. It yields between steps, so that no frame takes long. */
  private *learn(first: number): Generator<void> {
    const { bins, noise, turns, delays } = this;
    const { blockFrames, iterations } = LIVE_BEAM_SETTINGS;
    const { layout, channelCount } = this.options;
    const { width, hopSeconds } = layout;
    const { absent } = this;
    const forgetting = smoothingFactor(NOISE_SETTINGS.memorySeconds, this.period * hopSeconds);
    const frames = (v = vectors()) =>
      new Matrix(v, this.history.load(v, first, blockFrames, this.stride), channelCount, width).without(
        [...absent, ...this.absent],
        false,
      );

    // Every beam is tried on the new frames, and the masks come from the best.
    let block = frames();
    let { v } = block;
    if (v.maximum(block.data) <= TINY) return;
    let best = { talker: turns.current, advantage: Number.NEGATIVE_INFINITY };
    let evidence = 0;
    for (const talker of delays ? turns.talkers : [...turns.talkers, turns.challenger]) {
      const power = talker.beam.apply(block).powers();
      const isCurrent = talker === turns.current;
      if (isCurrent) evidence = talker.beam.evidence(v, power);
      const advantage = isCurrent ? LIVE_TURN_SETTINGS.challengeMargin : talker.beam.evidence(v, power) - evidence;
      if (!isCurrent) turns.compare(talker, advantage);
      if (advantage <= best.advantage) continue;
      best = { talker, advantage };
      v.store(this.power, bins.smooth(v, power));
    }
    yield;
    if (!delays) {
      v = vectors();
      const power = v.load(this.power);
      const snr = best.talker.beam.snr(v, smoothFrames(v, power, width));
      v.store(this.mask, speechMask(v, snr, onsets(v, power, this.recentPower, this.stride * hopSeconds)));
      yield;
      this.covariance.store(frames().outerProducts(v.load(this.mask)));
      yield;
      turns.add(bins.steadied(this.covariance.load(vectors()), evidence));
      yield;
    }
    block = frames();
    const input = block.powers();
    v.store(this.mask, noiseMask(v, v.load(this.power), bins.smooth(v, v.affine(input, 1 / channelCount, 0)), width));
    noise.measure(block, input, turns.current.beam.reference, this.period * hopSeconds, forgetting);
    yield;
    noise.add(frames(), v.load(this.mask), forgetting);
    yield;
    this.covariance.store(noise.mean(vectors()));
    yield;
    this.factor.store(noise.factorise(this.covariance.load(vectors()).without(this.absent)));
    yield;
    if (!delays) {
      turns.current.steering.refine(turns.currentSpeech(vectors()), this.factor.load(v), iterations);
      yield;
    }
    this.design(turns.talkers);
    if (delays) return;
    // The current beam does not wait for what follows.
    yield;
    turns.settle(vectors());
    yield;
    turns.challenger.steering.refine(turns.challenger.speech.load(vectors()), this.factor.load(v), iterations);
    yield;
    this.design([turns.challenger]);
    yield;
    turns.current.steering.fitDirectPath(vectors());
  }

  private design(talkers: readonly LiveTalker[]): void {
    const noise = this.factor.load(vectors());
    for (const { beam, steering } of talkers) beam.design(steering, noise, this.absent);
  }

  /** A beam that has lost a channel no longer passes the talker unchanged, so all are replaced at once. */
  private changeChannels(absent: number[]): void {
    const { noise, turns } = this;
    const talkers = [...turns.talkers, turns.challenger];
    const forgetting = this.absent.every((channel) => absent.includes(channel))
      ? 1
      : LIVE_BEAM_SETTINGS.returnForgetting;
    this.absent = absent;
    // The last sound of a failing channel is suspect.
    for (const sum of [...talkers.map(({ speech }) => speech), turns.undecided, this.covariance, noise.sum]) {
      sum.store(
        sum
          .load(vectors())
          .without(absent)
          .times(sum === noise.sum ? 1 : forgetting),
      );
    }
    noise.forget(forgetting);
    this.factor.store(noise.factorise(noise.mean(vectors())));
    this.design(talkers);
  }

  private filter(frame: Matrix): Matrix {
    const { mixingSecondsEach, mostMixingSeconds } = LIVE_BEAM_SETTINGS;
    const { layout } = this.options;
    if (!this.delays && this.history.count % this.stride === 0) {
      const change = this.ownChannels.hasOwnSound(frame, this.turns.current.beam.reference) ? mixingSecondsEach : -1;
      const seconds = this.mixingSeconds + change * this.stride * layout.hopSeconds;
      this.mixingSeconds = Math.max(0, Math.min(mostMixingSeconds, seconds));
    }
    return this.mixingSeconds > 0 ? mixByLevel(frame) : this.bestBeam(frame);
  }

  /** The current talker is favoured, but a turn seldom starts on a block's edge. */
  private bestBeam(frame: Matrix): Matrix {
    const { frameMargin, frameLead } = LIVE_BEAM_SETTINGS;
    const { talkers } = this.turns;
    if (talkers.length === 1) return talkers[0].beam.apply(frame);
    const outputs = talkers.map((talker, index) => {
      const output = talker.beam.apply(frame);
      const evidence = talker.beam.evidence(frame.v, output.powers()) - (index > 0 ? frameMargin : 0);
      talker.standing += evidence * this.options.layout.hopSeconds;
      return output;
    });
    const standings = talkers.map(({ standing }) => standing);
    const top = Math.max(...standings);
    for (const talker of talkers) talker.standing = Math.max(talker.standing - top, -frameLead);
    return outputs[standings.indexOf(top)];
  }
}
