import { allocateChannels } from '../dsp/audio.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Bands } from './bands.ts';
import type { EchoSettings } from './settings.ts';

/**
 * Tells a change of the echo path from a near talker. Where the path has changed, the error holds the old estimate
 * upside down, which no talker's speech does: the error's regression on the estimate is no longer 0.
 */
export class PathChange {
  /** In each band, the share of the path's power that is in doubt. */
  readonly shares: Float32Array;
  private readonly settings: EchoSettings;
  private readonly bands: Bands;
  private readonly memory: number;
  /** In each band, the regression's running sums; and of the first, its variance and what the filter's own noise brings. */
  private readonly products: Float32Array;
  private readonly squares: Float32Array;
  private readonly variances: Float32Array;
  private readonly foreseen: Float32Array;

  constructor(settings: EchoSettings, bands: Bands, stepSeconds: number) {
    this.settings = settings;
    this.bands = bands;
    this.memory = smoothingFactor(settings.changeSeconds, stepSeconds);
    [this.shares, this.products, this.squares, this.variances, this.foreseen] = allocateChannels(5, bands.count);
  }

  /** Takes each bin's correlation of error and estimate, the estimate's power, the echo expected to remain, and the error's power. */
  update(v: Vectors, correlation: Vector, echoPower: Vector, remaining: Vector, errorPower: Vector): boolean {
    const { products, squares, variances, foreseen, shares, bands, memory } = this;
    const { changePrior, changeDeviations, misadjustmentShare, leastChange, wholeChange } = this.settings;
    // Weighted by the error alone, the well cancelled past would drown a change for a second.
    const scale = v.add(errorPower, echoPower);
    const accumulate = (sums: Float32Array, bins: Vector, weight: number) =>
      v.store(sums, v.mix(v.load(sums), memory, bands.sums(v, v.div(bins, scale)), weight));
    accumulate(products, correlation, 1);
    accumulate(squares, echoPower, 1);
    accumulate(variances, v.mul(echoPower, v.div(errorPower, scale)), 1);
    accumulate(foreseen, remaining, misadjustmentShare);
    let [score, mean] = [0, 0];
    for (let band = 0; band < bands.count; band++) {
      const size = Math.max(0, Math.abs(products[band]) - foreseen[band]);
      const deviation = Math.sqrt(variances[band] + changePrior);
      // No band decides alone: where nothing is played, the estimate is all noise, and looks like a change.
      score += Math.sign(products[band]) * Math.min(size / deviation, changeDeviations);
      mean += (Math.sign(products[band]) * size) / (squares[band] + changePrior) / bands.count;
      shares[band] = (size - deviation) / (squares[band] + changePrior);
    }
    // A loudspeaker that moves does so in every band, also in those that it has not played since.
    const regressions = v.clamp(v.load(shares), Math.abs(mean), Number.POSITIVE_INFINITY);
    v.store(shares, v.clamp(v.affine(v.mul(regressions, regressions), wholeChange ** -2, 0), 0, 1));
    return Math.abs(mean) > leastChange && Math.abs(score) > changeDeviations * Math.sqrt(bands.count);
  }

  reset(): void {
    for (const sums of [this.products, this.squares, this.variances, this.foreseen]) sums.fill(0);
  }
}
