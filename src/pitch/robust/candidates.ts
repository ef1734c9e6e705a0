import type { Vector, Vectors } from '../../kernels/vectors.js';
import { CANDIDATE_COUNT, type PitchFrame } from '../track.js';
import type { PitchGrid } from './grid.js';

/** Steps to each side that lie within 10 % of a pitch. */
const REACH = 4;
const TAPER = Float32Array.of(0.1, 0.4, 0.7, 0.9, 1, 0.9, 0.7, 0.4, 0.1);
/** Runners-up that are less likely than this, given a voice, are left out. */
const LEAST_SHARE = 1e-3;

/** Reads a frame's pitches off the probabilities of the grid's steps. */
export class CandidatePicker {
  /** The variance of the first candidate, in squared steps. */
  variance = 0;
  private readonly remaining: Float32Array;

  constructor(private readonly grid: PitchGrid) {
    this.remaining = new Float32Array(grid.count + 2 * REACH);
  }

  /** `weights` are in proportion to each step's probability, and the frame is voiced with probability `voicing`. */
  pick(v: Vectors, weights: Vector, voicing: number, frame: PitchFrame): void {
    const { remaining } = this;
    const total = v.sum(weights);
    let padded = v.slice(weights, -REACH, remaining.length);
    v.store(remaining, padded);
    frame.candidates.fill(0);
    frame.strengths.fill(0);
    for (let rank = 0, left = total; rank < CANDIDATE_COUNT && left > LEAST_SHARE * total; rank++) {
      if (rank > 0) padded = v.load(remaining);
      const peak = v.argmax(v.convolve(padded, v.load(TAPER)));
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
      if (rank === 0) this.variance = square / mass - (moment / mass) ** 2;
      frame.candidates[rank] = this.grid.hzAt(peak + moment / mass);
      frame.strengths[rank] = (voicing * mass) / total;
      left -= mass;
    }
  }
}
