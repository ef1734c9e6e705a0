import { smoothingFactor } from '../dsp/stage.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { type PitchBinSettings, PitchBins } from './pitch-bins.ts';
import { type CepstrumModel, cepstralVariance, squaredCorrelations, varianceShares } from './statistics.ts';
import { type CepstralGrid, cepstralGrid } from './transform.ts';

/** How strongly each quefrency is smoothed over time. All values are in seconds, and a time constant of 0 is no smoothing. */
export interface CepstralSmoothing extends PitchBinSettings {
  /** In rising order. A quefrency takes the first range that it is `below`, and past them all is not smoothed. */
  ranges: readonly { below: number; timeConstant: number }[];
  /** The time constant at the pitch period. */
  pitchTimeConstant: number;
  /** The time constant with which smoothing returns where the pitch has been. */
  recoveryTimeConstant: number;
}

/** One frame's cepstrum before and after it was modified. Coefficient q stands at quefrency q / `rate`. */
export interface Cepstra {
  readonly rate: number;
  readonly before: Float32Array;
  readonly after: Float32Array;
}

export function allocateCepstra({ count, rate }: CepstralGrid): Cepstra {
  return { rate, before: new Float32Array(count), after: new Float32Array(count) };
}

/** Half-overlapping Hann frames, at 1/36, count as uncorrelated, as in Gerkmann (2010, eq. 2.32). */
const NEGLIGIBLE_SQUARED_CORRELATION = 0.04;

/** Averages each cepstral coefficient over time, sparing the pitch (Gerkmann 2010, eqs. 2.4 and 3.4). */
export class CepstralRecursion {
  readonly cepstra: Cepstra;
  readonly pitchBins: PitchBins;
  private readonly restingFactors: Kept;
  private readonly factors: Kept;
  private readonly pitchFactor: number;
  private readonly recovery: number;
  private started = false;

  constructor(layout: StftLayout, smoothing: CepstralSmoothing, subBands = 1) {
    checkTimeConstants(smoothing);
    const grid = cepstralGrid(layout, subBands);
    this.cepstra = allocateCepstra(grid);
    this.pitchBins = new PitchBins(grid, smoothing);
    this.restingFactors = new Kept(restingFactors(grid, smoothing, layout.hopSeconds));
    this.factors = new Kept(grid.count);
    this.pitchFactor = smoothingFactor(smoothing.pitchTimeConstant, layout.hopSeconds);
    this.recovery = smoothingFactor(smoothing.recoveryTimeConstant, layout.hopSeconds);
  }

  /** The factors α for a frame. */
  adapt(v: Vectors, cepstrum: Vector, f0: number | undefined): Vector {
    const resting = v.recall(this.restingFactors);
    const factors = v.mix(this.started ? v.recall(this.factors) : resting, this.recovery, resting, 1 - this.recovery);
    this.pitchBins.update(v, cepstrum, f0);
    this.pitchBins.mark(v, factors, this.pitchFactor);
    v.keep(this.factors, factors);
    return factors;
  }

  average(v: Vectors, cepstrum: Vector, factors: Vector): Vector {
    const { before, after } = this.cepstra;
    // A flat start at the first frame's level: its fine structure would linger for seconds.
    if (!this.started) after[0] = v.at(cepstrum, 0);
    this.started = true;
    const smoothed = v.multiplyAdd(factors, v.sub(v.load(after), cepstrum), cepstrum);
    v.store(before, cepstrum);
    v.store(after, smoothed);
    return smoothed;
  }

  reset(): void {
    this.cepstra.before.fill(0);
    this.cepstra.after.fill(0);
    this.started = false;
  }
}

function checkTimeConstants({ ranges, pitchTimeConstant, recoveryTimeConstant }: CepstralSmoothing): void {
  for (const seconds of [pitchTimeConstant, recoveryTimeConstant, ...ranges.map((range) => range.timeConstant)]) {
    if (!(seconds >= 0)) throw new RangeError(`Expected time constants of 0 seconds or more, but got ${seconds}.`);
  }
}

/** The factors α^const, which hold where there has been no pitch. */
export function restingFactors(grid: CepstralGrid, { ranges }: CepstralSmoothing, hopSeconds: number): Float32Array {
  const factors = new Float32Array(grid.count);
  for (const { below, timeConstant } of ranges.toReversed()) {
    factors.fill(smoothingFactor(timeConstant, hopSeconds), 0, Math.ceil(below * grid.rate));
  }
  return factors;
}

/**
 * The variance that a log spectrum keeps after the recursion (Gerkmann 2010, eq. 2.32). Where frames overlap enough to be
 * correlated, the thesis would measure it; here each variance c₀ becomes c₀ + 2 Σ cₗ αˡ, with cₗ the covariance at lag l.
 */
export class RemainingVariance {
  private readonly sharesByLag: Kept[];

  constructor(layout: StftLayout, model: CepstrumModel) {
    this.sharesByLag = [new Kept(varianceShares(cepstralVariance(layout, model)))];
    for (let lag = 1; squaredCorrelations(layout, lag)[0] > NEGLIGIBLE_SQUARED_CORRELATION; lag++) {
      this.sharesByLag.push(new Kept(varianceShares(cepstralVariance(layout, model, lag))));
    }
  }

  /** Coefficients past the end of `factors` count as nulled. */
  of(v: Vectors, factors: Vector): number {
    let weights = v.div(v.affine(factors, -1, 1), v.affine(factors, 1, 1));
    let variance = v.dot(weights, v.recall(this.sharesByLag[0]));
    for (let lag = 1; lag < this.sharesByLag.length; lag++) {
      weights = v.mul(weights, factors);
      variance += 2 * v.dot(weights, v.recall(this.sharesByLag[lag]));
    }
    return variance;
  }
}
