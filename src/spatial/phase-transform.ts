import { TINY, type Vector, type Vectors } from '../kernels/vectors.js';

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
