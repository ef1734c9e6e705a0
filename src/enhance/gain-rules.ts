import { exponentialIntegral } from '../dsp/special.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** ξ / (1 + ξ), which has the least squared error (Gerkmann 2010, eq. 1.4). */
export class WienerGain extends VectorEstimator {
  apply(v: Vectors, { priorSnr }: VectorFrame): Vector {
    return wiener(v, priorSnr);
  }
}

/** Past this argument E₁ is below the precision of a gain. */
const TABLE_END = 12;
const TABLE_STEPS = 192;
const SMALLEST_ARGUMENT = 1e-12;

/** The gain with the least squared error in the log amplitude (Ephraim and Malah 1985). It leaves less musical noise. */
export class LogSpectralAmplitudeGain extends VectorEstimator {
  /** √x exp(E₁(x) / 2), which unlike E₁ is smooth at 0. */
  private readonly table = Float32Array.from({ length: TABLE_STEPS + 1 }, (_, step) => {
    const x = Math.max(SMALLEST_ARGUMENT, (TABLE_END * step) / TABLE_STEPS);
    return Math.sqrt(x) * Math.exp(exponentialIntegral(x) / 2);
  });

  apply(v: Vectors, { priorSnr, posteriorSnr }: VectorFrame): Vector {
    const wienerGains = wiener(v, priorSnr);
    const x = v.clamp(v.mul(wienerGains, posteriorSnr), SMALLEST_ARGUMENT, TABLE_END);
    const tabled = v.interpolate(v.load(this.table), v.affine(x, TABLE_STEPS / TABLE_END, 0));
    return v.mul(wienerGains, v.div(tabled, v.sqrt(x)));
  }
}

function wiener(v: Vectors, priorSnr: Vector): Vector {
  return v.div(priorSnr, v.affine(priorSnr, 1, 1));
}
