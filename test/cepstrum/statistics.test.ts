import { describe, expect, it } from 'vitest';
import {
  cepstralMean,
  cepstralVariance,
  logCovariance,
  shapeFromVariance,
  squaredCorrelations,
} from '../../src/cepstrum/statistics.ts';
import { toCepstrum, toSpectrum } from '../../src/cepstrum/transform.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { layoutOf, mean, whiteFrames } from '../support/periodograms.ts';

function cepstrumOf(power) {
  const cepstrum = new Float32Array(power.length);
  const v = vectors();
  v.store(cepstrum, toCepstrum(v, v.log(v.load(power))));
  return cepstrum;
}

function moments(frames) {
  const cepstra = frames.map(cepstrumOf);
  const means = cepstra[0].map((_, q) => mean(cepstra.map((cepstrum) => cepstrum[q])));
  return { means, variances: means.map((centre, q) => mean(cepstra.map((cepstrum) => (cepstrum[q] - centre) ** 2))) };
}

/** The ratio of two curves in each eighth of their length. */
const ratios = (a, b) =>
  Array.from({ length: 8 }, (_, part) => {
    const range = [(part * (a.length - 1)) / 8, ((part + 1) * (a.length - 1)) / 8];
    return mean(a.subarray(...range)) / mean(b.subarray(...range));
  });

describe('the cepstrum', () => {
  it('puts a ripple of the log spectrum at its quefrency, and goes back', () => {
    const power = Float32Array.from({ length: 257 }, (_, bin) => Math.exp(3 + Math.cos((Math.PI * bin * 80) / 256)));
    const cepstrum = cepstrumOf(power);
    for (const [q, value] of cepstrum.entries()) expect(value).toBeCloseTo({ 0: 3, 80: 0.5 }[q] ?? 0, 4);
    const v = vectors();
    const back = toSpectrum(v, v.load(cepstrum), 2);
    for (const [bin, value] of power.entries()) expect(v.at(back, bin) / value).toBeCloseTo(2, 3);
  });
});

describe('cepstral statistics', () => {
  it('gives the correlations and covariances of a Hann window', () => {
    const [same, first, second, third] = squaredCorrelations(layoutOf());
    expect([same, first, second, third]).toEqual([1, 4 / 9, 1 / 36, 0].map((value) => expect.closeTo(value, 6)));
    expect(logCovariance(same)).toBeCloseTo(Math.PI ** 2 / 6, 9);
    expect(logCovariance(4 / 9)).toBeCloseTo(0.507035, 6);
    expect(logCovariance(1 / 36)).toBeCloseTo(0.027973, 6);
    expect(logCovariance(4 / 9, 0.5)).toBeCloseTo(1.065005, 6);
  });

  it('keeps the series finite where it overflows as printed', () => {
    expect(logCovariance(0.9999)).toBeCloseTo(Math.PI ** 2 / 6, 2);
    // With many degrees of freedom the logarithm is linear.
    expect(logCovariance(0.5, 100) * 100).toBeCloseTo(0.5, 2);
  });

  it.each([{}, { window: 'rectangular', hopSeconds: 0.032 }, { frameSeconds: 0.02, window: 'hamming' }])(
    'predicts the variance at each quefrency with %o',
    (changes) => {
      const layout = layoutOf(changes);
      const { variances } = moments(whiteFrames(layout, 30));
      for (const ratio of ratios(variances, cepstralVariance(layout))) expect(Math.abs(ratio - 1)).toBeLessThan(0.06);
      expect(shapeFromVariance(variances)).toBeCloseTo(1, 1);
    },
  );

  it('predicts it for the sum of three periodograms, which has shape 3', () => {
    const layout = layoutOf();
    const [first, second, third] = [1, 2, 3].map((seed) => whiteFrames(layout, 20, seed));
    const sums = first.map((frame, index) => frame.map((value, bin) => value + second[index][bin] + third[index][bin]));
    const { variances } = moments(sums);
    for (const ratio of ratios(variances, cepstralVariance(layout, { shape: 3 }))) expect(ratio).toBeCloseTo(1, 1);
    expect(shapeFromVariance(variances)).toBeCloseTo(3, 1);
  });

  it('predicts the mean, which the two real bins lower at even quefrencies', () => {
    const layout = layoutOf({ frameSeconds: 0.002, hopSeconds: 0.002, window: 'rectangular' });
    const { means } = moments(whiteFrames(layout, 30));
    const expected = cepstralMean(layout);
    expect(expected[2]).toBeCloseTo(-Math.LN2 / 16, 6);
    for (const [q, value] of means.entries()) expect(Math.abs(value - expected[q])).toBeLessThan(0.01);
  });
});
