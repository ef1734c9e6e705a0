import type { Mode } from '../dereverb/mode.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { BeamGrid } from './grid.ts';
import { Talker } from './talker.ts';

const MAX_TALKERS = 4;
const TALKER_MEMORY_SECONDS = 10;
/** Live, the first speech was weighed by a poor beam, so a memory is at most this share of the time so far. */
const EARLY_MEMORY_SHARES = { offline: Number.POSITIVE_INFINITY, live: 0.4 };
/** Evidence by which another beam must beat the current one before it counts at all. */
export const CHALLENGE_MARGIN = 0.02;
/** The lead, in evidence × seconds, that brings a known talker back. */
const RETURN_LEAD = 0.01;
/** The challenger's memory, and the lead that makes it a talker. Live, a newcomer is coloured until then, so haste pays. */
const CHALLENGES = {
  offline: { memorySeconds: 0.5, lead: 0.03 },
  live: { memorySeconds: 0.2, lead: 0.015 },
};

/**
 * Who speaks when. Each talker has a long memory, so its beam is sharp. A challenger with a short memory runs beside
 * them, and becomes a talker when it keeps beating the current one on frames that neither has seen (a CUSUM test,
 * Page 1954). Speech is held back while a challenge is open, so that it goes to the winner.
 */
export class Turns {
  private readonly grid: BeamGrid;
  private readonly blockSeconds: number;
  private readonly mode: Mode;
  /** The current talker first, then the others from the latest back. */
  readonly talkers: Talker[];
  readonly challenger: Talker;
  private readonly undecided: Float32Array;
  private undecidedBlocks = 0;
  private seconds = 0;

  constructor(grid: BeamGrid, blockSeconds: number, mode: Mode) {
    this.grid = grid;
    this.blockSeconds = blockSeconds;
    this.mode = mode;
    this.talkers = [new Talker(grid)];
    this.challenger = new Talker(grid);
    this.undecided = grid.allocateMatrix();
  }

  get current(): Talker {
    return this.talkers[0];
  }

  /** Whether no challenge is open. */
  get isCalm(): boolean {
    return this.undecidedBlocks === 0;
  }

  /** Notes by how much a rival's evidence in a block exceeded the current talker's. */
  compare(rival: Talker, advantage: number): void {
    rival.lead = Math.max(0, rival.lead + (advantage - CHALLENGE_MARGIN) * this.blockSeconds);
  }

  /** Adds a block's speech covariance. If the turn changes, returns how many blocks ago it began; else 0. */
  add(v: Vectors, speech: Vector): number {
    const { covariance } = this.challenger;
    this.seconds += this.blockSeconds;
    const kept = smoothingFactor(CHALLENGES[this.mode].memorySeconds, this.blockSeconds);
    v.store(covariance, v.mix(v.load(covariance), kept, speech, 1));
    v.store(this.undecided, this.undecidedBlocks++ > 0 ? v.add(v.load(this.undecided), speech) : speech);
    return this.changeTurn() ? this.undecidedBlocks : 0;
  }

  /** Gives the undecided speech to the current talker, unless a challenge is open. */
  settle(v: Vectors): void {
    if (this.challenger.lead > 0 || this.strongestRival()) return;
    v.store(this.current.covariance, this.currentCovariance(v));
    this.undecidedBlocks = 0;
  }

  /** With the undecided speech, since a talker that stopped learning under a challenge would be bound to lose it. */
  currentCovariance(v: Vectors): Vector {
    const settled = v.load(this.current.covariance);
    if (this.undecidedBlocks === 0) return settled;
    const memorySeconds = Math.min(TALKER_MEMORY_SECONDS, EARLY_MEMORY_SHARES[this.mode] * this.seconds);
    const kept = smoothingFactor(memorySeconds, this.undecidedBlocks * this.blockSeconds);
    return v.mix(settled, kept, v.load(this.undecided), 1);
  }

  makeCurrent(talker: Talker): void {
    this.talkers.unshift(...this.talkers.splice(this.talkers.indexOf(talker), 1));
    for (const rival of [...this.talkers, this.challenger]) rival.lead = 0;
  }

  forget(channel: number): void {
    for (const talker of [...this.talkers, this.challenger]) talker.forget(channel);
    this.grid.forget(this.undecided, channel);
  }

  private strongestRival(): Talker | undefined {
    let strongest: Talker | undefined;
    for (const talker of this.talkers) if (talker.lead > (strongest?.lead ?? 0)) strongest = talker;
    return strongest;
  }

  private changeTurn(): boolean {
    const { talkers, challenger } = this;
    const rival = this.strongestRival();
    const hasReturned = rival && rival.lead > Math.max(RETURN_LEAD, challenger.lead / 2);
    if (!hasReturned && challenger.lead <= CHALLENGES[this.mode].lead) return false;
    if (!hasReturned) talkers.splice(MAX_TALKERS - 1, 1, challenger.successor());
    this.makeCurrent(hasReturned ? rival : talkers[talkers.length - 1]);
    return true;
  }
}
