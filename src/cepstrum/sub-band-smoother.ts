import { inverseTrigamma } from '../dsp/special.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { type Cepstra, type CepstralSmoothing, RemainingVariance, restingFactors } from './recursion.ts';
import { CepstralSmoother, SpectrumSmoother } from './smoother.ts';
import { smoothingBias } from './statistics.ts';
import { cepstralGrid } from './transform.ts';

/** The quefrency that the upper sub-bands keep (eq. 3.20). */
const ENVELOPE_SECONDS = 0.001;
const LANES = 4;
const SMALLEST_TRANSFORM = 32;

/**
 * The cheap TCS (Gerkmann 2010, section 3.2.3). The lowest sub-band is smoothed in full. The others keep only their
 * envelopes, through cosine transforms pruned to a few coefficients.
 */
export class SubBandSmoother extends SpectrumSmoother {
  private readonly subBands: number;
  /** Those of the lowest sub-band. */
  readonly cepstra: Cepstra;
  private readonly lowBand: CepstralSmoother;
  private readonly bandBins: number;
  /** Coefficients of an envelope, padded to whole lanes. */
  private readonly rowLength: number;
  private readonly forward: Float32Array;
  private readonly inverse: Float32Array;
  /** A row for each upper sub-band, as in `envelopes`. */
  private readonly factors: Float32Array;
  private readonly envelopes: Float32Array;
  private readonly logBias: number;
  private started = false;

  constructor(layout: StftLayout, smoothing: CepstralSmoothing, subBands: number) {
    super(layout.binCount);
    this.subBands = subBands;
    const most = layout.fftSize / SMALLEST_TRANSFORM;
    if (!Number.isInteger(Math.log2(subBands)) || subBands < 2 || subBands > most) {
      throw new RangeError(`Expected a power of two from 2 to ${most} sub-bands, but got ${subBands}.`);
    }
    const grid = cepstralGrid(layout, subBands);
    this.lowBand = new CepstralSmoother(layout, smoothing, { subBands });
    this.cepstra = this.lowBand.cepstra;
    this.bandBins = grid.count - 1;
    const kept = Math.ceil(ENVELOPE_SECONDS * grid.rate);
    this.rowLength = LANES * Math.ceil(kept / LANES);
    ({ forward: this.forward, inverse: this.inverse } = prunedTransforms(this.bandBins, kept, this.rowLength));

    const factors = restingFactors(grid, smoothing, layout.hopSeconds);
    this.envelopes = new Float32Array((subBands - 1) * this.rowLength);
    this.factors = this.envelopes.map((_, index) => factors[index % this.rowLength]);
    const remainingVariance = new RemainingVariance(layout, { subBands });
    const v = vectors();
    const shape = inverseTrigamma(remainingVariance.of(v, v.load(factors.subarray(0, kept))));
    this.logBias = Math.log(smoothingBias(1, shape));
  }

  apply(v: Vectors, power: Vector, f0: number | undefined): Vector {
    const { bandBins, subBands } = this;
    const upperBands = v.log(v.slice(power, bandBins, (subBands - 1) * bandBins));
    const envelopes = v.matrixProduct(upperBands, v.load(this.forward), bandBins);
    const previous = this.started ? v.load(this.envelopes) : envelopes;
    const averaged = v.add(envelopes, v.mul(v.load(this.factors), v.sub(previous, envelopes)));
    v.store(this.envelopes, averaged);
    this.started = true;

    // The Nyquist bin stays as it is.
    const smoothed = v.slice(power, 0, v.length(power));
    v.place(smoothed, 0, this.lowBand.apply(v, v.slice(power, 0, bandBins + 1), f0));
    const logBands = v.matrixProduct(averaged, v.load(this.inverse), this.rowLength);
    v.place(smoothed, bandBins, v.exp(v.affine(logBands, 1, this.logBias)));
    return smoothed;
  }

  reset(): void {
    this.lowBand.reset();
    this.started = false;
  }
}

/**
 * Eq. 3.17 and its inverse as matrices, for the first `kept` coefficients. A band's bins are points 1 to `bins`. Eq. 3.19
 * puts a zero at point 0, which has no logarithm, so the first bin stands there too and a flat spectrum stays flat.
 */
function prunedTransforms(bins: number, kept: number, rowLength: number) {
  const forward = new Float32Array(bins * rowLength);
  const inverse = new Float32Array(rowLength * bins);
  for (let quefrency = 0; quefrency < kept; quefrency++) {
    for (let point = 1; point <= bins; point++) {
      const cosine = Math.cos((Math.PI * quefrency * point) / bins);
      forward[(point - 1) * rowLength + quefrency] = ((point === bins ? 0.5 : 1) * cosine) / bins;
      inverse[quefrency * bins + point - 1] = (quefrency === 0 ? 1 : 2) * cosine;
    }
    forward[quefrency] += 0.5 / bins;
  }
  return { forward, inverse };
}
