import { smoothingFactor } from '../dsp/stage.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Bands } from './bands.ts';
import type { EchoSettings } from './settings.ts';

/**
 * Tells a change of the echo path from a near talker. Where the path has changed, the error holds the old estimate
 * upside down, which no talker's speech does. A regression of −ρ means that a share of about 2ρ of the path is new.
 */
export class PathChange {
  /** In each band, the share of the path that is new. */
  readonly shares: Float32Array;
  private readonly settings: EchoSettings;
  private readonly bands: Bands;
  private readonly memory: number;
  /** In each band, the regression's running sums, and what the filter's own noise brings to the first. */
  private readonly products: Float32Array;
  private readonly squares: Float32Array;
  private readonly foreseen: Float32Array;

  constructor(settings: EchoSettings, bands: Bands, stepSeconds: number) {
    this.settings = settings;
    this.bands = bands;
    this.memory = smoothingFactor(settings.changeSeconds, stepSeconds);
    [this.shares, this.products, this.squares, this.foreseen] = [0, 0, 0, 0].map(() => new Float32Array(bands.count));
  }

  /** Takes each bin's correlation of error and estimate, the estimate's power, the echo expected to remain, and the error's power. */
  update(v: Vectors, correlation: Vector, echoPower: Vector, remaining: Vector, errorPower: Vector): boolean {
    const { products, squares, foreseen, shares, bands, memory } = this;
    const { changePrior, changeDeviations, misadjustmentShare } = this.settings;
    const accumulate = (sums: Float32Array, bins: Vector, weight: number) =>
      v.store(sums, v.mix(v.load(sums), memory, bands.sums(v, v.div(bins, errorPower)), weight));
    accumulate(products, correlation, 1);
    accumulate(squares, echoPower, 1);
    accumulate(foreseen, remaining, misadjustmentShare);
    let score = 0;
    for (let band = 0; band < bands.count; band++) {
      const evidence = squares[band] + changePrior;
      const size = Math.abs(products[band]);
      score += (Math.sign(products[band]) * Math.max(0, size - foreseen[band])) / Math.sqrt(evidence * bands.count);
      shares[band] = Math.min(1, (2 * Math.max(0, size - Math.sqrt(evidence))) / evidence);
    }
    return Math.abs(score) > changeDeviations;
  }

  reset(): void {
    for (const sums of [this.products, this.squares, this.foreseen]) sums.fill(0);
  }
}
