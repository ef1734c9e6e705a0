import { scale } from '../../dsp/audio.js';
import type { FrameHistory } from '../../dsp/frame-history.js';
import { TINY, type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import { learningStride } from '../learning-stride.js';
import type { PresentChannels } from '../present-channels.js';
import type { BeamGrid } from './grid.js';
import { NoiseField } from './noise-field.js';
import { SpeechWeights } from './speech-weights.js';
import type { Talker } from './talker.js';
import { CHALLENGE_MARGIN, type Challenge, Turns } from './turns.js';

const FRAMES_PER_BLOCK = 8;
/** A given direction is never exact, and the beam must not take the difference for noise. */
const FIXED_STEERING_LOADING = 0.01;
/** Of the input's power, which is added to the beam's so that a beam cannot teach itself its own null. */
const INPUT_SHARE = 0.02;
/** Speech this clear needs no help from neighbouring bins, whose transfer functions differ in a room. */
const CLEAR_EVIDENCE = 1;
/** What a second pass over the same frames keeps of the first. */
const FIRST_PASS_SHARE = 0.2;

/** Learns the noise and the talkers from blocks of frames, in steps that can each have a frame to themselves. */
export class BeamLearner {
  /** Frames from one block to the next; never fewer than there are steps. */
  readonly period: number;
  readonly turns: Turns;
  /** The talker of each block still in the history. */
  private readonly speakers: Talker[];
  private readonly stride: number;
  private readonly blockSeconds: number;
  private readonly noise: NoiseField;
  private readonly speechWeights: SpeechWeights;
  /** Averages each frame's row with its neighbours in time. */
  private readonly timeSmoothing = timeSmoothing();
  private readonly beamPower: Float32Array;
  private readonly weights: Float32Array;
  private readonly steps: ((v: Vectors) => void)[];
  private block = 0;
  /** For the current talker, in the block at hand. */
  private evidence = 0;
  private nextStep: number;

  constructor(
    private readonly grid: BeamGrid,
    private readonly history: FrameHistory,
    private readonly present: PresentChannels,
    hopSeconds: number,
    challenge: Challenge,
    /** With it, there is one talker, whose steering is not learnt. */
    private readonly fixedSteering?: Float32Array,
  ) {
    this.stride = learningStride(hopSeconds);
    this.period = FRAMES_PER_BLOCK * this.stride;
    this.blockSeconds = this.period * hopSeconds;
    this.turns = new Turns(grid, this.blockSeconds, challenge);
    this.speakers = new Array(Math.ceil(history.capacity / this.period) + 1);
    this.noise = new NoiseField(grid, fixedSteering ? FIXED_STEERING_LOADING : 0);
    this.speechWeights = new SpeechWeights(grid.width, this.stride * hopSeconds);
    this.beamPower = new Float32Array(FRAMES_PER_BLOCK * grid.width);
    this.weights = this.beamPower.slice();
    const steps = fixedSteering
      ? [this.listen, this.learnNoise, this.factorise, this.aimAll]
      : [this.listen, this.learnNoise, this.learnSpeech, this.factorise, this.refine, this.aimAll];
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

  /** Takes the next step, if one is left. */
  step(): boolean {
    if (this.nextStep === this.steps.length) return false;
    this.steps[this.nextStep++](vectors());
    return true;
  }

  finish(): void {
    while (this.step());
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
    }
    if (noise.isEmpty) return;
    this.factorise(vectors());
    this.aimAll(vectors());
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

  /** Tries every beam on the new block, and takes the weights for learning from the best. */
  private listen(v: Vectors): void {
    const { grid, turns } = this;
    const frames = this.frames(v);
    let best = turns.current;
    let bestPower = grid.powerRows(v, best.beam(v, frames));
    if (v.maximum(bestPower) <= TINY) {
      this.nextStep = this.steps.length;
      return;
    }
    const currentEvidence = best.evidence(v, bestPower);
    this.evidence = currentEvidence;
    let bestAdvantage = CHALLENGE_MARGIN;
    for (let index = 1; index <= turns.talkers.length && !this.fixedSteering; index++) {
      const rival = turns.talkers[index] ?? turns.challenger;
      const power = grid.powerRows(v, rival.beam(v, frames));
      const advantage = rival.evidence(v, power) - currentEvidence;
      turns.compare(rival, advantage);
      if (advantage <= bestAdvantage) continue;
      best = rival;
      bestPower = power;
      bestAdvantage = advantage;
    }
    const power = grid.smoothBins(v, bestPower);
    const smoothed = this.smooth(v, power);
    v.store(this.beamPower, smoothed);
    v.store(this.weights, this.speechWeights.next(v, power, best.snr(v, smoothed)));
  }

  private learnNoise(v: Vectors): void {
    const frames = this.frames(v);
    const heard = this.grid.meanPowerRows(v, frames);
    const power = v.mix(v.load(this.beamPower), 1, this.smooth(v, this.grid.smoothBins(v, heard)), INPUT_SHARE);
    this.noise.learn(v, frames, heard, power, this.present.reference, this.blockSeconds);
  }

  private learnSpeech(v: Vectors): void {
    const { grid, turns, speakers } = this;
    const own = grid.covariance(v, this.frames(v), v.load(this.weights));
    const borrowed = Math.exp(-((this.evidence / CLEAR_EVIDENCE) ** 2));
    const turnBlocks = turns.add(v, v.mix(own, 1 - borrowed, grid.smoothBins(v, own), borrowed));
    for (let back = Math.min(turnBlocks, speakers.length, this.block + 1) - 1; back >= 0; back--) {
      speakers[(this.block - back) % speakers.length] = turns.current;
    }
    // A newcomer has no beam yet, and may be asked for one before the last step.
    if (turnBlocks > 0) turns.current.aim(v, v.load(this.noise.factor), this.present.reference, this.present.count);
  }

  private factorise(v: Vectors): void {
    this.noise.factorise(v);
  }

  private refine(v: Vectors): void {
    const { current, challenger } = this.turns;
    const factor = v.load(this.noise.factor);
    challenger.refine(v, factor, v.load(challenger.covariance), this.present.reference);
    current.refine(v, factor, this.turns.currentCovariance(v), this.present.reference);
  }

  private aimAll(v: Vectors): void {
    const { reference, count } = this.present;
    const factor = v.load(this.noise.factor);
    for (const talker of this.turns.talkers) talker.aim(v, factor, reference, count);
    this.turns.challenger.aim(v, factor, reference, count);
  }
}

function timeSmoothing(): Float32Array {
  const frames = Array.from({ length: FRAMES_PER_BLOCK }, (_, frame) => frame);
  const rows = frames.map((centre) => frames.map((frame) => 0.5 ** ((frame - centre) ** 2)));
  return Float32Array.from(rows.flatMap((row) => row.map((weight) => weight / row.reduce((sum, each) => sum + each))));
}
