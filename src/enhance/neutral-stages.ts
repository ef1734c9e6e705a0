// The stages that the choice `none` stands for.
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** Speech that is always present, or a gain that takes nothing off. */
export class Ones extends VectorEstimator {
  private readonly ones: Kept;

  constructor(layout: StftLayout) {
    super(layout);
    this.ones = new Kept(new Float32Array(layout.binCount).fill(1));
  }

  apply(v: Vectors): Vector {
    return v.recall(this.ones);
  }
}

export class UnchangedGains extends VectorEstimator {
  apply(_v: Vectors, { gains }: VectorFrame): Vector {
    return gains;
  }
}
