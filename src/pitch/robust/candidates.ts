import { allocateChannels } from '../../dsp/audio.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { PITCH_COUNT, STEPS_PER_OCTAVE } from '../../speech/grid.ts';
import { CANDIDATE_COUNT } from '../track.ts';
import type { PitchGrid } from './grid.ts';
import type { PathFrame } from './path.ts';

/** Steps to each side that lie within 10 % of a pitch. */
const REACH = 4;
const TAPER = [0.1, 0.4, 0.7, 0.9, 1, 0.9, 0.7, 0.4, 0.1];
/** A runner-up has at least this share of the probability. */
const LEAST_SHARE = 1e-3;

/** A frame's likeliest pitches, before they are refined. */
export interface Reading {
  time: number;
  readonly candidates: Float32Array;
  readonly strengths: Float32Array;
  /** The chance that the frame is voiced. */
  voicing: number;
  /** Of the first candidate, as a squared share of it. */
  variance: number;
}

export function allocateReading(): Reading {
  const [candidates, strengths] = allocateChannels(2, CANDIDATE_COUNT);
  return { time: 0, candidates, strengths, voicing: 0.5, variance: 0.5 };
}

export function copyReading(target: Reading, { time, candidates, strengths, voicing, variance }: Reading): void {
  target.candidates.set(candidates);
  target.strengths.set(strengths);
  target.time = time;
  target.voicing = voicing;
  target.variance = variance;
}

/** Digital silence has no pitch to guess. */
export function clearReading(reading: Reading): void {
  reading.candidates.fill(0);
  reading.strengths.fill(0);
  reading.voicing = 0;
}

/** Reads a frame's pitches off the probabilities of the grid's steps. */
export class CandidatePicker {
  private readonly grid: PitchGrid;
  private readonly isInRange: Kept;
  private readonly confidencePower: number;
  private readonly withRunnersUp: boolean;
  private readonly taper = new Kept(TAPER);
  /** Of the steps around the last peak: their summed weight, their mean pitch and its variance. */
  private readonly hill = { weight: 0.5, hz: 0.5, variance: 0.5 };

  constructor(grid: PitchGrid, confidencePower: number, withRunnersUp: boolean) {
    this.grid = grid;
    this.isInRange = new Kept(grid.isInRange);
    this.confidencePower = confidencePower;
    this.withRunnersUp = withRunnersUp;
  }

  /** A pitch outside the range counts as unvoiced. */
  pick(v: Vectors, frame: PathFrame, reading: Reading): void {
    if (frame.isSilent) clearReading(reading);
    else this.read(v, frame, reading);
  }

  private read(v: Vectors, { voiced, unvoiced }: PathFrame, reading: Reading): void {
    const { hill } = this;
    const weights = v.mul(v.affine(v.recall(voiced), 1, TINY), v.recall(this.isInRange));
    const total = v.sum(weights);
    const voicing = Math.min(1, total / (v.sum(v.recall(voiced)) + v.sum(v.recall(unvoiced))));
    const padded = v.slice(weights, -REACH, PITCH_COUNT + 2 * REACH);
    const heights = v.convolve(padded, v.recall(this.taper));
    const peak = v.argmax(heights);
    this.measure(v, padded, peak);
    reading.voicing = voicing;
    reading.variance = hill.variance;
    reading.candidates[0] = hill.hz;
    reading.strengths[0] = this.temper(voicing) * this.temper(Math.min(1, hill.weight / total));
    if (this.withRunnersUp) this.addRunnersUp(v, padded, heights, peak, total, reading);
  }

  /** They share what the first candidate leaves of the chance of voicing. */
  private addRunnersUp(
    v: Vectors,
    padded: Vector,
    heights: Vector,
    first: number,
    total: number,
    reading: Reading,
  ): void {
    const { hill } = this;
    const { candidates, strengths } = reading;
    const scale = (this.temper(reading.voicing) - strengths[0]) / (total - hill.weight);
    const gap = v.fill(4 * REACH + 1, 0);
    candidates.fill(0, 1);
    strengths.fill(0, 1);
    for (let rank = 1, peak = first; rank < CANDIDATE_COUNT; rank++) {
      v.place(heights, peak - 2 * REACH, gap);
      peak = v.argmax(heights);
      if (v.at(heights, peak) < LEAST_SHARE * total) return;
      this.measure(v, padded, peak);
      candidates[rank] = hill.hz;
      strengths[rank] = Math.min(scale * hill.weight, strengths[rank - 1]);
    }
  }

  private temper(chance: number): number {
    return 1 / (1 + ((1 - chance) / chance) ** this.confidencePower);
  }

  private measure(v: Vectors, padded: Vector, peak: number): void {
    const { grid, hill } = this;
    const weights = v.view(padded, PITCH_COUNT + 2 * REACH);
    let sum = 0;
    let moment = 0;
    let square = 0;
    for (let offset = -REACH; offset <= REACH; offset++) {
      const weight = weights[peak + REACH + offset];
      sum += weight;
      moment += weight * offset;
      square += weight * offset * offset;
    }
    hill.weight = sum;
    hill.hz = grid.limit(grid.hzAt(peak + moment / sum));
    hill.variance = (square / sum - (moment / sum) ** 2) * (Math.LN2 / STEPS_PER_OCTAVE) ** 2;
  }
}
