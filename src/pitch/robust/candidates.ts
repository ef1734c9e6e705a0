import { allocateChannels } from '../../dsp/audio.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { CANDIDATE_COUNT } from '../track.ts';
import { type PitchGrid, STEPS_PER_OCTAVE } from './grid.ts';

/** Steps to each side that lie within 10 % of a pitch. */
const REACH = 4;
const TAPER = [0.1, 0.4, 0.7, 0.9, 1, 0.9, 0.7, 0.4, 0.1];
/** A runner-up has at least this share of the probability. */
const LEAST_SHARE = 1e-3;

/** The path is too sure of itself. With its odds to the power 3/4, it is right as often as it says. */
export function temper(chance: number): number {
  const against = (1 - chance) / chance;
  return 1 / (1 + Math.sqrt(against * Math.sqrt(against)));
}

/** A frame's likeliest pitches, before they are refined. */
export interface Reading {
  readonly candidates: Float32Array;
  readonly strengths: Float32Array;
  /** The chance that the frame is voiced. */
  voicing: number;
  /** Of the first candidate, as a squared share of it. */
  variance: number;
}

export function allocateReading(): Reading {
  const [candidates, strengths] = allocateChannels(2, CANDIDATE_COUNT);
  return { candidates, strengths, voicing: 0.5, variance: 0.5 };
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
  private readonly withRunnersUp: boolean;
  private readonly taper = new Kept(TAPER);
  /** Of the steps around the last peak: their summed weight, their mean pitch and its variance. */
  private readonly hill = { weight: 0.5, hz: 0.5, variance: 0.5 };

  constructor(grid: PitchGrid, withRunnersUp: boolean) {
    this.grid = grid;
    this.withRunnersUp = withRunnersUp;
  }

  /** `weights` are in proportion to each step's probability, and the frame is voiced with probability `voicing`. */
  pick(v: Vectors, weights: Vector, voicing: number, reading: Reading): void {
    const { hill } = this;
    const total = v.sum(weights);
    const padded = v.slice(weights, -REACH, this.grid.usedCount + 2 * REACH);
    const heights = v.convolve(padded, v.recall(this.taper));
    const peak = v.argmax(heights);
    this.measure(v, padded, peak);
    reading.voicing = voicing;
    reading.variance = hill.variance;
    reading.candidates[0] = hill.hz;
    reading.strengths[0] = temper(voicing) * temper(Math.min(1, hill.weight / total));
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
    const scale = (temper(reading.voicing) - strengths[0]) / (total - hill.weight);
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

  private measure(v: Vectors, padded: Vector, peak: number): void {
    const { grid, hill } = this;
    const weights = v.view(padded, grid.usedCount + 2 * REACH);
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
