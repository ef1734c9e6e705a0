import { allocateChannels } from '../../dsp/audio.js';
import type { Vector, Vectors } from '../../kernels/vectors.js';
import { CANDIDATE_COUNT } from '../track.js';
import { type PitchGrid, STEPS_PER_OCTAVE } from './grid.js';

/** Steps to each side that lie within 10 % of a pitch. */
const REACH = 4;
const TAPER = [0.1, 0.4, 0.7, 0.9, 1, 0.9, 0.7, 0.4, 0.1];
/** Runners-up are sought until less than this share of the probability is left. */
const LEAST_SHARE = 1e-3;

/** The path is too sure of itself. With its odds to the power 3/4, it is right as often as it says. */
const temper = (chance: number) => Math.sqrt(chance * Math.sqrt(chance));

/** The same for the chance that a frame is voiced. */
export const temperedVoicing = (voicing: number) => temper(voicing) / (temper(voicing) + temper(1 - voicing));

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
  private readonly remaining: Float32Array;
  private readonly taper = new Float32Array(TAPER);

  constructor(private readonly grid: PitchGrid) {
    this.remaining = new Float32Array(grid.usedCount + 2 * REACH);
  }

  /** `weights` are in proportion to each step's probability, and the frame is voiced with probability `voicing`. */
  pick(v: Vectors, weights: Vector, voicing: number, reading: Reading): void {
    const { candidates, strengths } = reading;
    reading.voicing = voicing;
    const { remaining } = this;
    const taper = v.load(this.taper);
    const padded = v.slice(v.affine(weights, 1 / v.sum(weights), 0), -REACH, remaining.length);
    v.store(remaining, padded);
    let left = 1;
    let temperedSum = 0;
    let count = 0;
    for (; count < CANDIDATE_COUNT && left > LEAST_SHARE; count++) {
      const peak = v.argmax(v.convolve(count === 0 ? padded : v.load(remaining), taper));
      let mass = 0;
      let moment = 0;
      let square = 0;
      for (let offset = -REACH; offset <= REACH; offset++) {
        const weight = remaining[peak + REACH + offset];
        remaining[peak + REACH + offset] = 0;
        mass += weight;
        moment += weight * offset;
        square += weight * offset * offset;
      }
      if (count === 0) reading.variance = (square / mass - (moment / mass) ** 2) * (Math.LN2 / STEPS_PER_OCTAVE) ** 2;
      candidates[count] = this.grid.limit(this.grid.hzAt(peak + moment / mass));
      strengths[count] = temper(mass);
      temperedSum += strengths[count];
      left -= mass;
    }
    const scale = temperedVoicing(voicing) / (temperedSum + temper(Math.max(left, 0)));
    for (let rank = 0; rank < CANDIDATE_COUNT; rank++) {
      if (rank < count) strengths[rank] *= scale;
      else candidates[rank] = strengths[rank] = 0;
    }
  }
}
