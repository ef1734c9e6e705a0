import type { StftLayout } from '../dsp/stft.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';

/** The quefrencies of a cepstrum. It is even, so only coefficients 0 to N/2 are kept. */
export interface CepstralGrid {
  /** N/2 + 1 */
  readonly count: number;
  /** Coefficients a second of quefrency: twice the width of the band, in hertz. */
  readonly rate: number;
}

/** The grid of the whole spectrum, or of one of several equal sub-bands (Gerkmann 2010, eq. 3.18). */
export function cepstralGrid(layout: StftLayout, subBands = 1): CepstralGrid {
  return { count: layout.fftSize / (2 * subBands) + 1, rate: layout.sampleRate / subBands };
}

/** The last coefficient that is not beyond a quefrency in seconds. */
export function quefrencyIndex(grid: CepstralGrid, seconds: number): number {
  return Math.min(Math.floor(seconds * grid.rate + 1e-9), grid.count - 1);
}

/** The cepstrum of a log spectrum (Gerkmann 2010, eq. 2.1, by the cosine transform of eq. 3.17). */
export function toCepstrum(v: Vectors, logSpectrum: Vector): Vector {
  return v.affine(v.cosineTransform(logSpectrum), 0.5 / (v.length(logSpectrum) - 1), 0);
}

/** The spectrum of a cepstrum, times a bias correction (Gerkmann 2010, eq. 2.7). */
export function toSpectrum(v: Vectors, cepstrum: Vector, bias: number): Vector {
  return v.exp(v.affine(v.cosineTransform(cepstrum), 1, Math.log(bias)));
}
