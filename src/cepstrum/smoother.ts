import { inverseTrigamma } from '../dsp/special.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import {
  type Cepstra,
  CepstralRecursion,
  type CepstralSmoothing,
  RemainingVariance,
  restingFactors,
} from './recursion.ts';
import { type CepstrumModel, smoothingBias } from './statistics.ts';
import { cepstralGrid, toCepstrum, toSpectrum } from './transform.ts';

/** Lowers the variance of successive power spectra in the cepstral domain, and keeps their mean power. */
export abstract class SpectrumSmoother {
  /** The last frame's cepstra. */
  abstract readonly cepstra: Cepstra;
  private readonly smoothed: Float32Array;

  constructor(binCount: number) {
    this.smoothed = new Float32Array(binCount);
  }

  /**
   * Smooths the next frame. The result is overwritten by the next call.
   * @param f0 The pitch to spare in hertz, or 0 when unvoiced. Left out, the cepstrum's own peak is spared.
   */
  smooth(power: Float32Array, f0?: number): Float32Array {
    if (power.length !== this.smoothed.length) {
      throw new RangeError(`Expected a power for each of ${this.smoothed.length} bins, but got ${power.length}.`);
    }
    const v = vectors();
    v.store(this.smoothed, this.apply(v, v.affine(v.load(power), 1, TINY), f0));
    return this.smoothed;
  }

  /** The same within a caller's step, for positive powers. */
  abstract apply(v: Vectors, power: Vector, f0: number | undefined): Vector;

  abstract reset(): void;
}

/** Temporal cepstrum smoothing, TCS, with a bias correction that follows the pitch (Gerkmann 2010, Algorithms 1 and 4). */
export class CepstralSmoother extends SpectrumSmoother {
  readonly cepstra: Cepstra;
  /** The shape μ̄ of the last smoothed frame; before the first, that of a stream without pitch. */
  shape: number;
  private readonly shapeBefore: number;
  private readonly restingShape: number;
  private readonly recursion: CepstralRecursion;
  private readonly remainingVariance: RemainingVariance;

  constructor(layout: StftLayout, smoothing: CepstralSmoothing, model: CepstrumModel = {}) {
    const grid = cepstralGrid(layout, model.subBands);
    super(grid.count);
    this.recursion = new CepstralRecursion(layout, smoothing, model.subBands);
    this.cepstra = this.recursion.cepstra;
    this.remainingVariance = new RemainingVariance(layout, model);
    this.shapeBefore = model.shape ?? 1;
    const v = vectors();
    this.restingShape = this.shapeAfter(v, v.load(restingFactors(grid, smoothing, layout.hopSeconds)));
    this.shape = this.restingShape;
  }

  /** The correction that goes with `shape`. */
  get bias(): number {
    return smoothingBias(this.shapeBefore, this.shape);
  }

  apply(v: Vectors, power: Vector, f0: number | undefined): Vector {
    const cepstrum = toCepstrum(v, v.log(power));
    const factors = this.recursion.adapt(v, cepstrum, f0);
    this.shape = this.shapeAfter(v, factors);
    return toSpectrum(v, this.recursion.average(v, cepstrum, factors), this.bias);
  }

  reset(): void {
    this.recursion.reset();
    this.shape = this.restingShape;
  }

  private shapeAfter(v: Vectors, factors: Vector): number {
    return inverseTrigamma(this.remainingVariance.of(v, factors) + TINY);
  }
}
