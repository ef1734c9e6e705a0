import type { PresentChannels } from '../channels/present-channels.ts';
import { learningStride } from '../dereverb/learning-stride.ts';
import type { Mode } from '../dereverb/mode.ts';
import { scale } from '../dsp/audio.ts';
import type { FrameHistory } from '../dsp/frame-history.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { BeamGrid } from './grid.ts';
import { NoiseField } from './noise-field.ts';
import { SpeechWeights } from './speech-weights.ts';
import type { Talker } from './talker.ts';
import { CHALLENGE_MARGIN, Turns } from './turns.ts';

const FRAMES_PER_BLOCK = 8;
/** A new beam improves with every block, so its first ones are learnt from at twice the pace. */
const HURRIED_BLOCKS = 8;
/** A narrow band has few weak bins for a direct path to help, and too few strong ones to tell it from a noise's. */
const NARROWBAND_RATE = 8000;
/** A given direction is never exact, and the beam must not take the difference for noise. */
const FIXED_STEERING_LOADING = 0.01;
/** Of the input's power, which is added to the beam's so that a beam cannot teach itself its own null. */
const INPUT_SHARE = 0.02;
/** Speech this clear needs no help from neighbouring bins, whose transfer functions differ in a room. */
const CLEAR_EVIDENCE = 1;
/** What a second pass over the same frames keeps of the first. */
const FIRST_PASS_SHARE = 0.2;

/** Learns the noise and the talkers from blocks of frames, in steps that are spread over the next block. */
export class BeamLearner {
  private readonly grid: BeamGrid;
  private readonly history: FrameHistory;
  private readonly present: PresentChannels;
  /** With it, there is one talker, whose steering is not learnt. */
  private readonly fixedSteering?: Float32Array;
  /** Frames from one block to the next. */
  readonly period: number;
  readonly turns: Turns;
  /** The talker of each block still in the history. */
  private readonly speakers: Talker[];
  private readonly stride: number;
  private readonly noise: NoiseField;
  private readonly speechWeights: SpeechWeights;
  /** Averages each frame's row with its neighbours in time. */
  private readonly timeSmoothing = timeSmoothing();
  private readonly steps: ((v: Vectors) => void)[];
  private block = 0;
  // What one step hands to the next: the block's best beam and rows of its power, rows of weights, and a covariance.
  private best: Talker;
  private readonly beamPower: Float32Array;
  private readonly weights: Float32Array;
  private readonly speech: Float32Array;
  /** For the current talker, in the block at hand. */
  private evidence = 0;
  private bestAdvantage = 0;
  private nextStep: number;

  constructor(
    grid: BeamGrid,
    history: FrameHistory,
    present: PresentChannels,
    mode: Mode,
    fixedSteering?: Float32Array,
  ) {
    this.grid = grid;
    this.history = history;
    this.present = present;
    this.fixedSteering = fixedSteering;
    const { hopSeconds } = grid.layout;
    this.stride = learningStride(hopSeconds);
    this.period = FRAMES_PER_BLOCK * this.stride;
    const blockSeconds = this.period * hopSeconds;
    this.turns = new Turns(grid, blockSeconds, mode);
    this.speakers = new Array(Math.ceil(history.capacity / this.period) + 1);
    this.noise = new NoiseField(grid, blockSeconds, fixedSteering ? FIXED_STEERING_LOADING : 0);
    this.speechWeights = new SpeechWeights(grid.width, this.stride * hopSeconds);
    this.beamPower = new Float32Array(FRAMES_PER_BLOCK * grid.width);
    this.weights = this.beamPower.slice();
    this.speech = grid.allocateMatrix();
    this.best = this.turns.current;
    const noiseSteps = [this.weighNoise, this.addNoise, this.averageNoise, this.factorise];
    const speechSteps = [this.weighSpeech, this.gatherSpeech, this.addSpeech];
    // The steps that the current beam does not wait for come last.
    const steps = fixedSteering
      ? [this.listen, ...noiseSteps, this.aimTalkers]
      : [
          this.listen,
          this.listenToOthers,
          ...speechSteps,
          ...noiseSteps,
          this.refineCurrent,
          this.aimTalkers,
          this.settleSpeech,
          this.refineChallenger,
          this.aimChallenger,
          this.fitPath,
        ];
    this.steps = steps.map((step) => step.bind(this));
    this.nextStep = steps.length;
    this.leaveOutAbsent();
  }

  speakerAt(frame: number): Talker {
    const block = Math.floor(frame / this.period);
    const speaker = block <= this.block ? this.speakers[block % this.speakers.length] : undefined;
    return speaker ?? this.turns.current;
  }

  /** A block that is passed over keeps the speaker, and takes no steps. */
  begin(block: number, isPassedOver = false): void {
    this.block = block;
    this.speakers[block % this.speakers.length] = this.turns.current;
    this.nextStep = isPassedOver ? this.steps.length : 0;
  }

  /** Takes one frame's share of the steps. */
  step(): void {
    const pace = this.block < HURRIED_BLOCKS ? 2 : 1;
    this.takeSteps(pace * Math.ceil(this.steps.length / this.period));
  }

  finish(): void {
    this.takeSteps(this.steps.length);
  }

  /** Goes over blocks, or over them again with beams that are now good enough to tell speech from noise. */
  review(firstBlock: number, endBlock: number): void {
    const { turns } = this;
    this.finish();
    this.noise.fade(FIRST_PASS_SHARE);
    for (const { covariance } of [...turns.talkers, turns.challenger]) scale([covariance], FIRST_PASS_SHARE);
    const firstSpeaker = this.speakerAt(firstBlock * this.period);
    if (turns.talkers.includes(firstSpeaker)) turns.makeCurrent(firstSpeaker);
    for (let block = firstBlock; block < endBlock; block++) {
      this.begin(block);
      this.finish();
    }
  }

  /** A beam that has lost a channel no longer passes the talker unchanged, so all are replaced at once. */
  leaveOutAbsent(): void {
    const { turns, noise, present, fixedSteering } = this;
    if (noise.isEmpty) for (const talker of [turns.current, turns.challenger]) talker.startAt(present.reference);
    if (fixedSteering) turns.current.steering.set(fixedSteering);
    for (const channel of present.absent) {
      noise.forget(channel);
      turns.forget(channel);
      this.grid.forget(this.speech, channel);
    }
    if (noise.isEmpty) return;
    for (const step of [this.averageNoise, this.factorise, this.aimTalkers, this.aimChallenger])
      step.call(this, vectors());
  }

  private takeSteps(count: number): void {
    for (let taken = 0; taken < count && this.nextStep < this.steps.length; taken++) {
      this.steps[this.nextStep++](vectors());
    }
  }

  /** The block's frames, without what an absent channel held before it failed or since it came back. */
  private frames(v: Vectors): Vector {
    const { width, channelCount } = this.grid;
    const frames = this.history.load(v, this.block * this.period, FRAMES_PER_BLOCK, this.stride);
    for (const channel of this.present.absent) {
      const zeros = v.fill(2 * width, 0);
      for (let frame = 0; frame < FRAMES_PER_BLOCK; frame++) {
        v.place(frames, 2 * width * (frame * channelCount + channel), zeros);
      }
    }
    return frames;
  }

  private smooth(v: Vectors, rows: Vector): Vector {
    return v.matrixProduct(v.load(this.timeSmoothing), rows, FRAMES_PER_BLOCK);
  }

  /** Tries the current beam and its challenger on the new block. The weights for learning come from the best. */
  private listen(v: Vectors): void {
    const { current, challenger } = this.turns;
    const frames = this.frames(v);
    const power = this.grid.powerRows(v, current.beam(v, frames));
    if (v.maximum(power) <= TINY) {
      this.nextStep = this.steps.length;
      return;
    }
    this.evidence = current.evidence(v, power);
    this.prefer(v, current, power, CHALLENGE_MARGIN);
    if (!this.fixedSteering) this.tryRival(v, challenger, frames);
  }

  private listenToOthers(v: Vectors): void {
    const { talkers } = this.turns;
    if (talkers.length === 1) return;
    const frames = this.frames(v);
    for (let index = 1; index < talkers.length; index++) this.tryRival(v, talkers[index], frames);
  }

  private tryRival(v: Vectors, rival: Talker, frames: Vector): void {
    const power = this.grid.powerRows(v, rival.beam(v, frames));
    const advantage = rival.evidence(v, power) - this.evidence;
    this.turns.compare(rival, advantage);
    if (advantage > this.bestAdvantage) this.prefer(v, rival, power, advantage);
  }

  private prefer(v: Vectors, talker: Talker, power: Vector, advantage: number): void {
    this.best = talker;
    this.bestAdvantage = advantage;
    v.store(this.beamPower, this.grid.smoothBins(v, power));
  }

  private weighSpeech(v: Vectors): void {
    const power = v.load(this.beamPower);
    v.store(this.weights, this.speechWeights.next(v, power, this.best.snr(v, this.smooth(v, power))));
  }

  private gatherSpeech(v: Vectors): void {
    v.store(this.speech, this.grid.covariance(v, this.frames(v), v.load(this.weights)));
  }

  private addSpeech(v: Vectors): void {
    const { grid, turns, speakers } = this;
    const own = v.load(this.speech);
    const borrowed = Math.exp(-((this.evidence / CLEAR_EVIDENCE) ** 2));
    const turnBlocks = turns.add(v, v.mix(own, 1 - borrowed, grid.smoothBins(v, own), borrowed));
    for (let back = Math.min(turnBlocks, speakers.length, this.block + 1) - 1; back >= 0; back--) {
      speakers[(this.block - back) % speakers.length] = turns.current;
    }
  }

  private settleSpeech(v: Vectors): void {
    this.turns.settle(v);
  }

  private weighNoise(v: Vectors): void {
    const { grid } = this;
    const frames = this.frames(v);
    const heard = grid.meanPowerRows(v, frames);
    const power = this.smooth(v, v.mix(v.load(this.beamPower), 1, grid.smoothBins(v, heard), INPUT_SHARE));
    v.store(this.weights, v.div(v.greater(power, v.fill(v.length(power), TINY)), v.affine(power, 1, TINY)));
    this.noise.hear(v, heard, grid.channelPowerRows(v, frames, this.present.reference));
  }

  private addNoise(v: Vectors): void {
    this.noise.add(v, this.frames(v), v.load(this.weights));
  }

  private averageNoise(v: Vectors): void {
    this.noise.average(v);
  }

  private factorise(v: Vectors): void {
    this.noise.factorise(v);
  }

  private refineCurrent(v: Vectors): void {
    const { turns } = this;
    turns.current.refine(v, v.load(this.noise.factor), turns.currentCovariance(v), this.present.reference);
  }

  private refineChallenger(v: Vectors): void {
    const { challenger } = this.turns;
    challenger.refine(v, v.load(this.noise.factor), v.load(challenger.covariance), this.present.reference);
  }

  private fitPath(v: Vectors): void {
    if (this.grid.layout.sampleRate > NARROWBAND_RATE) this.turns.current.fitPath(v, this.present.reference);
  }

  private aimTalkers(v: Vectors): void {
    const factor = v.load(this.noise.factor);
    for (const talker of this.turns.talkers) talker.aim(v, factor, this.present.reference, this.present.count);
  }

  private aimChallenger(v: Vectors): void {
    this.turns.challenger.aim(v, v.load(this.noise.factor), this.present.reference, this.present.count);
  }
}

function timeSmoothing(): Float32Array {
  const frames = Array.from({ length: FRAMES_PER_BLOCK }, (_, frame) => frame);
  const rows = frames.map((centre) => frames.map((frame) => 0.5 ** ((frame - centre) ** 2)));
  return Float32Array.from(rows.flatMap((row) => row.map((weight) => weight / row.reduce((sum, each) => sum + each))));
}
