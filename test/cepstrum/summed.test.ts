import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SummedCepstrum } from '../../src/cepstrum/summed.ts';
import { Random } from '../../src/dsp/random.ts';
import { allocateSpectra, stftLayout } from '../../src/dsp/stft.ts';
import { vectors } from '../../src/kernels/vectors.ts';

const layout = stftLayout({ sampleRate: 8000, frameSeconds: 0.032, hopSeconds: 0.01, window: 'rectangular' });
const { fftSize, binCount, width } = layout;

function noiseSpectrum(random, rms = 1) {
  const v = vectors();
  const spectrum = allocateSpectra(layout, 1);
  v.store(spectrum, v.fft(v.load(random.noise(fftSize, rms)), fftSize));
  return spectrum;
}

function cepstrumOf(channels, summed = new SummedCepstrum(layout)) {
  const v = vectors();
  const cepstrum = summed.of(v, channels);
  const values = new Float32Array(v.length(cepstrum));
  v.store(values, cepstrum);
  return values;
}

/** Eq. 2.1, term by term. */
function coefficient(spectrum, quefrency) {
  let sum = 0;
  for (let k = 0; k < fftSize; k++) {
    const bin = Math.min(k, fftSize - k);
    sum +=
      Math.log(spectrum[bin] ** 2 + spectrum[width + bin] ** 2) * Math.cos((2 * Math.PI * k * quefrency) / fftSize);
  }
  return sum / fftSize;
}

describe('the summed cepstrum', () => {
  it("is the sum of the channels' cepstra, for any count and any levels", () => {
    const exponents = fc.array(fc.integer({ min: -6, max: 5 }), { minLength: 1, maxLength: 128, size: 'max' });
    return fc.assert(
      fc.property(exponents, (levels) => {
        const random = new Random(levels.length);
        const channels = levels.map((exponent) => noiseSpectrum(random, 10 ** exponent));
        const cepstrum = cepstrumOf(channels);
        for (const quefrency of [1, 40, binCount - 1]) {
          const expected = channels.reduce((sum, spectrum) => sum + coefficient(spectrum, quefrency), 0);
          expect(Math.abs(cepstrum[quefrency] - expected)).toBeLessThan(0.01);
        }
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it('leaves silent channels out', () => {
    const spectrum = noiseSpectrum(new Random(1));
    const summed = new SummedCepstrum(layout);
    expect(cepstrumOf([allocateSpectra(layout, 1), spectrum], summed)).toEqual(cepstrumOf([spectrum]));
    expect(summed.channelCount).toBe(1);
  });

  it('has the variance π² / 6N of eq. 2.18 in noise', () => {
    const random = new Random(2);
    const values = Array.from({ length: 100 }, () => [...cepstrumOf([noiseSpectrum(random)]).subarray(10, 120)]).flat();
    const deviation = Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0) / values.length);
    const stated = new SummedCepstrum(layout).deviation;
    expect(stated / Math.sqrt(Math.PI ** 2 / 6 / fftSize)).toBeCloseTo(1, 1);
    expect(deviation / stated).toBeCloseTo(1, 1);
  });
});
