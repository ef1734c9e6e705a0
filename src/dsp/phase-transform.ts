import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { parabolicOffset } from './parabola.ts';

/** The frequencies, in hertz, at which speech tells most about its direction. */
export const SPEECH_BAND = { lowHz: 200, highHz: 3700 };

/** 1 for each of `width` bins that lies in a band, else 0. */
export function bandMask(binHz: number, width: number, { lowHz, highHz } = SPEECH_BAND): Float32Array {
  return Float32Array.from({ length: width }, (_, bin) => Number(bin * binHz >= lowHz && bin * binHz <= highHz));
}

/** In each bin, the magnitude of one spectrum, or the length of a vector of several. */
export function magnitudes(v: Vectors, spectra: Vector, width: number): Vector {
  return v.sqrt(v.affine(v.norms(spectra, width), 1, TINY));
}

/**
 * The spectrum of the cross-correlation with each bin's magnitude replaced by its weight (GCC-PHAT; Knapp and Carter
 * 1976). The correlation peaks at the time by which `spectrum` follows `reference`.
 */
export function phaseCorrelation(v: Vectors, reference: Vector, spectrum: Vector, weights: Vector): Vector {
  const width = v.length(weights);
  const scale = v.div(weights, v.mul(magnitudes(v, reference, width), magnitudes(v, spectrum, width)));
  return v.scaleBins(v.adjointProduct(reference, spectrum, 1, width), scale, width);
}

/** The lag in samples, at most `reach` to either side, at which a circular correlation peaks. */
export function peakLag(v: Vectors, correlation: Vector, reach: number): number {
  const negative = v.slice(correlation, v.length(correlation) - reach - 1, reach + 1);
  const lags = v.concat(negative, v.slice(correlation, 0, reach + 2));
  const peak = 1 + v.argmax(v.slice(lags, 1, 2 * reach + 1));
  return peak + parabolicOffset(v.at(lags, peak - 1), v.at(lags, peak), v.at(lags, peak + 1)) - reach - 1;
}
