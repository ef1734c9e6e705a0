import { smoothingFactor } from '../dsp/stage.ts';
import type { Vectors } from '../kernels/vectors.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { Mvdr } from './mvdr.ts';
import { Steering } from './steering.ts';

export const LIVE_TURN_SETTINGS = {
  mostTalkers: 4,
  memorySeconds: 10,
  /** The first speech was weighed by a poor beam, so a memory is at most this share of the time so far. */
  earlyMemoryShare: 0.4,
  /** Evidence by which another beam must beat the current one before it counts at all. */
  challengeMargin: 0.01,
  /** The lead, in evidence × seconds, that brings a known talker back. */
  returnLead: 0.01,
  /** The challenger's memory, and the lead that makes it a talker. A newcomer is coloured until then, so haste pays. */
  challengerSeconds: 0.2,
  challengerLead: 0.015,
};

/** One place that speech has come from, and the beam towards it. */
export class LiveTalker {
  readonly speech: StoredMatrix;
  readonly steering: Steering;
  readonly beam: Mvdr;
  /** How much better this beam has lately been than the current talker's, block by block. */
  lead = 0;
  /** The same frame by frame, against the best beam. */
  standing = 0;

  constructor(bins: Bins, channelCount: number, delays?: ArrayLike<number>) {
    this.speech = new StoredMatrix(channelCount, channelCount, bins.width);
    this.steering = new Steering(bins, channelCount, { delays });
    this.beam = new Mvdr(bins, channelCount);
  }
}

/**
 * Who speaks now, with no look ahead. Each talker has a long memory, so its beam is sharp. A challenger with a short
 * memory runs beside them, and becomes a talker when it keeps beating the current one on frames that neither has seen
 * (a CUSUM test, Page 1954). Speech is held back while a challenge is open, so that it goes to the winner.
 */
export class LiveTurns {
  /** The current talker first, then the others from the latest back. */
  readonly talkers: LiveTalker[];
  readonly challenger: LiveTalker;
  readonly undecided: StoredMatrix;
  private readonly create: () => LiveTalker;
  private readonly blockSeconds: number;
  private undecidedBlocks = 0;
  private seconds = 0;

  constructor(create: () => LiveTalker, blockSeconds: number) {
    this.create = create;
    this.blockSeconds = blockSeconds;
    this.talkers = [create()];
    this.challenger = create();
    const { rows, width } = this.challenger.speech;
    this.undecided = new StoredMatrix(rows, rows, width);
  }

  get current(): LiveTalker {
    return this.talkers[0];
  }

  /** Notes by how much a rival's evidence in a block exceeded the current talker's. */
  compare(rival: LiveTalker, advantage: number): void {
    rival.lead = Math.max(0, rival.lead + (advantage - LIVE_TURN_SETTINGS.challengeMargin) * this.blockSeconds);
  }

  /** Adds a block's speech covariance, and changes the turn if a rival has won. */
  add(speech: Matrix): void {
    const { talkers, challenger } = this;
    const { challengerSeconds, challengerLead, returnLead, mostTalkers } = LIVE_TURN_SETTINGS;
    this.seconds += this.blockSeconds;
    challenger.speech.accumulate(speech, smoothingFactor(challengerSeconds, this.blockSeconds));
    if (this.undecidedBlocks++ > 0) this.undecided.accumulate(speech);
    else this.undecided.store(speech);
    const rival = talkers.reduce((strongest, talker) => (talker.lead > strongest.lead ? talker : strongest));
    if (rival.lead > Math.max(returnLead, challenger.lead / 2)) {
      talkers.unshift(...talkers.splice(talkers.indexOf(rival), 1));
    } else if (challenger.lead > challengerLead) {
      talkers.splice(mostTalkers - 1);
      talkers.unshift(this.create());
      this.current.steering.copyFrom(challenger.steering);
      this.current.beam.copyFrom(challenger.beam);
    } else return;
    for (const talker of [...talkers, challenger]) talker.lead = 0;
  }

  /** Gives the undecided speech to the current talker, unless a challenge is open. */
  settle(v: Vectors): void {
    if (this.challenger.lead > 0 || this.talkers.some(({ lead }) => lead > 0)) return;
    this.current.speech.store(this.currentSpeech(v));
    this.undecidedBlocks = 0;
  }

  /** With the undecided speech, since a talker that stopped learning under a challenge would be bound to lose it. */
  currentSpeech(v: Vectors): Matrix {
    const { memorySeconds, earlyMemoryShare } = LIVE_TURN_SETTINGS;
    const settled = this.current.speech.load(v);
    if (this.undecidedBlocks === 0) return settled;
    const memory = Math.min(memorySeconds, earlyMemoryShare * this.seconds);
    return settled.mix(smoothingFactor(memory, this.undecidedBlocks * this.blockSeconds), this.undecided.load(v), 1);
  }
}
