import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { BeamGrid } from './grid.ts';

/** Frames this far apart in a block barely overlap. */
const LAG_FRAMES = 3;
/** The squared relative change of a bin is 1/3 for any noise. It counts as steady from here down to 0. */
const STEADY_CHANGE = 0.2;
/** Steady tones are taken for the talker as they grow from this share of all sound to twice as much. */
const LEAST_SHARE = 0.3;

/**
 * Finds a vowel or a note that never pauses. Nothing tells it from noise over time, so it gets into the noise covariance,
 * and the beam would null it. Unlike noise, though, its power in a bin does not flicker.
 */
export class HeldSound {
  private readonly grid: BeamGrid;
  private readonly change: Float32Array;
  private readonly power: Float32Array;

  constructor(grid: BeamGrid) {
    this.grid = grid;
    this.change = new Float32Array(grid.width);
    this.power = new Float32Array(grid.width);
  }

  /** Takes rows of one microphone's power. */
  learn(v: Vectors, power: Vector, kept: number): void {
    const { grid } = this;
    const length = v.length(power) - LAG_FRAMES * grid.width;
    const earlier = v.slice(power, 0, length);
    const later = v.slice(power, LAG_FRAMES * grid.width, length);
    const total = v.add(earlier, later);
    const difference = v.sub(earlier, later);
    // Scaled by the total, so that no fourth power of a sample is formed.
    const change = v.mul(difference, v.div(difference, v.affine(total, 1, TINY)));
    v.store(this.change, v.mix(v.load(this.change), kept, grid.sumRows(v, change), 1));
    v.store(this.power, v.mix(v.load(this.power), kept, grid.sumRows(v, total), 1));
  }

  /** From 0 to 1 in each bin: how surely it holds such a sound. */
  presence(v: Vectors): Vector {
    const power = v.affine(v.load(this.power), 1, TINY);
    const steady = v.clamp(v.affine(v.div(v.load(this.change), power), -1 / STEADY_CHANGE, 1), 0, 1);
    const share = v.dot(steady, power) / v.sum(power);
    return v.affine(steady, Math.min(1, Math.max(0, share / LEAST_SHARE - 1)), 0);
  }
}
