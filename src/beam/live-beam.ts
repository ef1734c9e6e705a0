import { silentChannels } from '../channels/present-channels.ts';
import { Bearings } from '../direction/bearings.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra } from '../dsp/stft.ts';
import { TINY, vectors } from '../kernels/vectors.ts';
import { StoredCholesky } from '../linalg/cholesky.ts';
import { Matrix, StoredMatrix } from '../linalg/matrix.ts';
import { mixByLevel, OwnChannels } from '../masks/own-channels.ts';
import { noiseMask, onsets, smoothFrames, speechMask } from '../masks/presence.ts';
import { Bins } from './bins.ts';
import { LIVE_TURN_SETTINGS, LiveTalker, LiveTurns } from './live-turns.ts';
import { MovingBeam } from './moving-beam.ts';
import type { Mvdr } from './mvdr.ts';
import { NOISE_SETTINGS, NoiseCovariance } from './noise-covariance.ts';
import type { AdaptiveBeamOptions } from './options.ts';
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
const STEP_COUNT = 15;

/** The best beam in a block, and the evidence for the current talker. */
interface Heard {
  beam: Mvdr;
  evidence: number;
}

type Steered = Pick<LiveTalker, 'steering' | 'beam'>;

/** Gives one stream, of whoever speaks, without waiting. It learns from each block of frames during the next. */
export class LiveBeam implements Stage<Spectra> {
  readonly latencyFrames = 0;
  private readonly options: AdaptiveBeamOptions;
  private readonly next: Stage<TalkerFrame>;
  private readonly bins: Bins;
  private readonly bearings?: Bearings;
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
  private moving?: MovingBeam;
  private ownChannels!: OwnChannels;
  private absent: number[] = [];
  private learning?: Iterator<void>;
  private owesStep = false;
  private mixingSeconds = 0;

  constructor(options: AdaptiveBeamOptions, next: Stage<TalkerFrame>) {
    const { layout, channelCount } = options;
    const { blockFrames, sampleSeconds } = LIVE_BEAM_SETTINGS;
    this.options = options;
    this.next = next;
    this.delays = options.delays;
    this.bins = new Bins(layout);
    this.bearings = Bearings.for(options.array, layout);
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
    this.design([this.turns.current, ...this.rivals]);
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
    const bearings = this.delays ? undefined : this.bearings;
    this.moving = bearings && new MovingBeam(this.bins, channelCount, bearings, this.period * layout.hopSeconds);
    this.learning = undefined;
    this.mixingSeconds = 0;
  }

  /** Learns from the block that starts at a frame. It yields between steps, so that no frame takes long. */
  private *learn(first: number): Generator<void> {
    const { turns, moving, absent } = this;
    const { blockFrames, iterations } = LIVE_BEAM_SETTINGS;
    const { layout, channelCount } = this.options;
    const frames = (v = vectors()) =>
      new Matrix(v, this.history.load(v, first, blockFrames, this.stride), channelCount, layout.width).without(
        [...absent, ...this.absent],
        false,
      );

    const heard = this.listen(frames());
    if (!heard) return;
    yield;
    if (this.delays) {
      yield* this.learnNoise(frames);
      return this.design(turns.talkers);
    }
    yield* this.learnSpeech(frames, heard);
    yield* this.learnNoise(frames);
    let v = vectors();
    turns.current.steering.refine(turns.currentSpeech(v), this.factor.load(v), iterations);
    yield;
    this.design(turns.talkers);
    // The current beam does not wait for what follows.
    yield;
    turns.settle(vectors());
    yield;
    v = vectors();
    turns.challenger.steering.refine(turns.challenger.speech.load(v), this.factor.load(v), iterations);
    yield;
    moving?.follow(turns.challenger.steering.trusted(vectors()), heard.evidence);
    yield;
    this.design(this.rivals);
    yield;
    turns.current.steering.fitDirectPath(vectors());
  }

  /** Tries every beam on new frames, and keeps the power in the best, from which the masks come. Gives nothing in silence. */
  private listen(frames: Matrix): Heard | undefined {
    const { v } = frames;
    const { turns } = this;
    if (v.maximum(frames.data) <= TINY) return undefined;
    const rivals = this.delays ? [] : [...turns.talkers.slice(1), turns.challenger];
    let best = {
      beam: turns.current.beam,
      power: turns.current.beam.apply(frames).powers(),
      advantage: LIVE_TURN_SETTINGS.challengeMargin,
    };
    const evidence = best.beam.evidence(v, best.power);
    for (const rival of rivals) {
      const power = rival.beam.apply(frames).powers();
      const advantage = rival.beam.evidence(v, power) - evidence;
      turns.compare(rival, advantage);
      if (advantage > best.advantage) best = { beam: rival.beam, power, advantage };
    }
    this.moving?.compare(frames, evidence);
    v.store(this.power, this.bins.smooth(v, best.power));
    return { beam: best.beam, evidence };
  }

  private *learnSpeech(frames: () => Matrix, { beam, evidence }: Heard): Generator<void> {
    const { width, hopSeconds } = this.options.layout;
    const v = vectors();
    const power = v.load(this.power);
    const snr = beam.snr(v, smoothFrames(v, power, width));
    v.store(this.mask, speechMask(v, snr, onsets(v, power, this.recentPower, this.stride * hopSeconds)));
    yield;
    this.covariance.store(frames().outerProducts(v.load(this.mask)));
    yield;
    this.turns.add(this.bins.steadied(this.covariance.load(vectors()), evidence));
    yield;
  }

  private *learnNoise(frames: () => Matrix): Generator<void> {
    const { bins, noise } = this;
    const seconds = this.period * this.options.layout.hopSeconds;
    const forgetting = smoothingFactor(NOISE_SETTINGS.memorySeconds, seconds);
    const block = frames();
    const { v, rows, width } = block;
    const input = block.powers();
    v.store(this.mask, noiseMask(v, v.load(this.power), bins.smooth(v, v.affine(input, 1 / rows, 0)), width));
    noise.measure(block, input, this.turns.current.beam.reference, seconds, forgetting);
    yield;
    noise.add(frames(), v.load(this.mask), forgetting);
    yield;
    this.covariance.store(noise.mean(vectors()));
    yield;
    this.factor.store(noise.factorise(this.covariance.load(vectors()).without(this.absent)));
    yield;
  }

  /** The beams that belong to no talker. */
  private get rivals(): Steered[] {
    return this.moving ? [this.turns.challenger, this.moving] : [this.turns.challenger];
  }

  private design(beams: readonly Steered[]): void {
    const noise = this.factor.load(vectors());
    for (const { beam, steering } of beams) beam.design(steering, noise, this.absent);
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
    for (const { steering } of this.delays ? [] : talkers) steering.forget(vectors(), absent);
    noise.forget(forgetting);
    this.factor.store(noise.factorise(noise.mean(vectors())));
    this.design([...turns.talkers, ...this.rivals]);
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
    if (this.moving?.isBetter) return this.moving.beam.apply(frame);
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
