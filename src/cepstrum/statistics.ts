// Equations are those of Gerkmann (2010). A power's `shape` μ is half its χ² degrees of freedom: 1 for the periodogram
// of Gaussian noise, less for speech, more after smoothing.

import { digamma, inverseTrigamma, trigamma } from '../dsp/special.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { sumOf } from '../dsp/sums.ts';
import { vectors } from '../kernels/vectors.ts';
import { cepstralGrid } from './transform.ts';

/** Past this, the first weight of the series for κ underflows. */
const MAX_SHAPE = 200;

/** Which cepstrum a statistic is about. */
export interface CepstrumModel {
  /** The shape of the powers. Default 1. */
  shape?: number;
  /** The cepstrum is that of one of this many equal sub-bands. Default 1. */
  subBands?: number;
}

/** ρ²: the squared correlation of spectral coefficients 0, 1, 2, … bins and `lag` frames apart (eq. 2.19). */
export function squaredCorrelations({ window, hop, fftSize, binCount }: StftLayout, lag = 0): Float32Array {
  const v = vectors();
  const taper = v.load(window);
  const overlap = v.mul(taper, v.slice(taper, lag * hop, window.length));
  const correlations = new Float32Array(binCount);
  v.store(correlations, v.affine(v.power(v.fft(overlap, fftSize), fftSize), v.dot(taper, taper) ** -2, 0));
  return correlations;
}

/** E{log P} − log E{P}, which is negative (eq. 2.13). */
export function logMean(shape: number): number {
  return digamma(shape) - Math.log(shape);
}

/**
 * κ: the covariance of the logarithms of two powers (eqs. 2.16 and 2.25). The printed series overflows; it is the
 * variance of ψ(μ + j) when j is negative binomial, and is summed as that.
 */
export function logCovariance(squaredCorrelation: number, shape = 1): number {
  if (squaredCorrelation > 1 - 1e-5) return trigamma(shape);
  let mean = 0;
  let meanSquare = 0;
  let weight = (1 - squaredCorrelation) ** shape;
  for (let j = 0, psi = 0; weight > 1e-14 || j * (1 - squaredCorrelation) < shape * squaredCorrelation; j++) {
    mean += weight * psi;
    meanSquare += weight * psi * psi;
    weight *= (squaredCorrelation * (j + shape)) / (j + 1);
    psi += 1 / (shape + j);
  }
  return meanSquare - mean * mean;
}

/**
 * The variance of each cepstral coefficient (eq. 2.21, Algorithm 3), or with a `lag` its covariance between frames.
 * It depends on the window and its zero padding, and not on the spectrum.
 */
export function cepstralVariance(
  layout: StftLayout,
  { shape = 1, subBands = 1 }: CepstrumModel = {},
  lag = 0,
): Float32Array {
  if (!(shape > 0 && shape <= MAX_SHAPE)) {
    throw new RangeError(`Expected a shape above 0 and up to ${MAX_SHAPE}, but got ${shape}.`);
  }
  const { count } = cepstralGrid(layout, subBands);
  const variance = squaredCorrelations(layout, lag)
    .subarray(0, count)
    .map((correlation) => (correlation < 1e-9 ? 0 : logCovariance(correlation, shape)));
  const v = vectors();
  v.store(variance, v.affine(v.cosineTransform(v.load(variance)), 0.5 / (count - 1), 0));
  variance[0] *= 2;
  variance[count - 1] *= 2;
  return variance;
}

/** Each coefficient's share in the variance of the log spectrum: its variance times ν (eqs. 2.28 and 2.29). */
export function varianceShares(variance: Float32Array): Float32Array {
  return variance.map((value, index) => value * (index === 0 || index === variance.length - 1 ? 0.5 : 2));
}

/** The shape of powers whose cepstrum has the given variances, such as measured ones (eq. 2.28, Algorithm 3). */
export function shapeFromVariance(variance: Float32Array): number {
  return inverseTrigamma(sumOf(varianceShares(variance)));
}

/** The mean cepstrum of white noise of unit power: −ε (eqs. 2.36 and 2.37). */
export function cepstralMean({ fftSize, binCount }: StftLayout, shape = 1): Float32Array {
  const ofRealBins = (2 / fftSize) * (logMean(shape / 2) - logMean(shape));
  const mean = Float32Array.from({ length: binCount }, (_, index) => (index % 2 === 0 ? ofRealBins : 0));
  mean[0] += logMean(shape);
  return mean;
}

/** The factor that undoes the power lost by smoothing a cepstrum (eqs. 2.34 and 4.1). */
export function smoothingBias(shapeBefore: number, shapeAfter: number): number {
  return Math.exp(logMean(shapeAfter) - logMean(shapeBefore));
}
