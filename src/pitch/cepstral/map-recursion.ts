import type { Vectors } from '../../kernels/vectors.ts';
import type { PeriodGrid } from './likelihood.ts';
import type { CepstralSettings } from './settings.ts';

/** Follows the period from frame to frame with no look-ahead (Gerkmann 2010, eqs. 2.59 and 2.60). */
export class MapRecursion {
  private readonly smoothing: number;
  /** B of eq. 2.58, for every step from −(count − 1) to count − 1 coefficients. */
  private readonly logTransition: Float32Array;
  private readonly scores: Float32Array;
  private previous = -1;

  constructor({ rate, count }: PeriodGrid, { smoothing, deviationSeconds }: Required<CepstralSettings>['tracking']) {
    this.smoothing = smoothing;
    this.scores = new Float32Array(count);
    this.logTransition = Float32Array.from(
      { length: 2 * count - 1 },
      (_, index) => -0.5 * ((index - count + 1) / (deviationSeconds * rate)) ** 2,
    );
  }

  /** The place on the grid that is most probable after this frame. */
  next(v: Vectors, logLikelihood: Float32Array): number {
    const count = this.scores.length;
    let scores = v.load(logLikelihood);
    if (this.previous >= 0) {
      const transition = v.slice(v.load(this.logTransition), count - 1 - this.previous, count);
      scores = v.mix(v.load(this.scores), this.smoothing, v.add(scores, transition), 1 - this.smoothing);
    }
    v.store(this.scores, scores);
    this.previous = v.argmax(scores);
    return this.previous;
  }

  reset(): void {
    this.previous = -1;
  }
}
