import { peakLag } from '../dsp/phase-transform.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { writeDelay } from './delay.ts';
import type { BeamGrid } from './grid.ts';

/** The path counts as much as speech whose SNR, summed over frames, is this. */
const PRIOR_STRENGTH = 10;
/** The same sum at which a bin is half trusted to tell the delays. */
const HALF_TRUST_STRENGTH = 100;
/** The path counts in full once this share of the bins is trusted and agrees with it. */
const SURE_SHARE = 0.02;
/** In a room the bins stray from any pure delay, so the path counts by this power of its fit to the trusted ones. */
const FIT_EXPONENT = 8;

/**
 * The pure delays that best fit a talker's steering (Knapp and Carter 1976). They are found in the bins where speech has
 * been strong, and steer those where it has not.
 */
export class DirectPath {
  private readonly grid: BeamGrid;
  private readonly steering: Float32Array;
  private strength = 0;

  constructor(grid: BeamGrid) {
    this.grid = grid;
    this.steering = grid.allocateVector();
  }

  get isKnown(): boolean {
    return this.strength > 0;
  }

  /** Takes each bin's steering, and the summed SNR of the speech that it was learnt from. */
  fit(v: Vectors, steering: Vector, strength: Vector, reference: number): void {
    const { layout, width, channelCount } = this.grid;
    const { fftSize, sampleRate, binCount } = layout;
    const trust = v.div(strength, v.affine(strength, 1, HALF_TRUST_STRENGTH));
    const atReference = v.scaleBins(v.slice(steering, 2 * width * reference, 2 * width), v.mul(trust, trust), width);
    const cross = v.adjointProduct(atReference, steering, 1, width);
    let agreement = 0;
    for (let channel = 0; channel < channelCount; channel++) {
      const correlation = v.inverseFft(v.slice(cross, 2 * width * channel, 2 * width));
      const height = v.maximum(correlation);
      const lag = peakLag(v, correlation, fftSize / 2);
      writeDelay(this.steering, layout, channel, lag / sampleRate, Number(height > 0), 0, binCount);
      agreement += height;
    }
    const fit = Math.min(1, (agreement * binCount) / (v.dot(trust, trust) + TINY));
    this.strength = PRIOR_STRENGTH * Math.min(1, agreement / SURE_SHARE) * fit ** FIT_EXPONENT;
  }

  /** What speech from along the path would add to a step of the power iteration from `steering`. */
  pull(v: Vectors, noiseFactor: Vector, steering: Vector): Vector {
    const { grid } = this;
    const path = v.load(this.steering);
    const unscaled = grid.solve(v, noiseFactor, path);
    const overlap = grid.divideBins(v, grid.product(v, steering, unscaled), grid.response(v, path, unscaled));
    return v.adjointProduct(v.affine(overlap, this.strength, 0), path, 1, grid.width);
  }

  forget(channel: number): void {
    this.grid.forget(this.steering, channel);
  }
}
