import { describe, expect, it } from 'vitest';
import { SetNulling, ThresholdNulling } from '../../src/cepstrum/nulling.ts';
import { restingFactors } from '../../src/cepstrum/recursion.ts';
import { CepstralSmoother } from '../../src/cepstrum/smoother.ts';
import { SubBandSmoother } from '../../src/cepstrum/sub-band-smoother.ts';
import { cepstralGrid } from '../../src/cepstrum/transform.ts';
import { PRESENCE_SMOOTHING, SPEECH_SMOOTHING } from '../../src/enhance/parameters.ts';
import { decibels, layoutOf, mean, measuredShape, OTHER_LAYOUTS, whiteFrames } from '../support/periodograms.ts';

const SMOOTHERS = Object.entries({
  TCS: (layout) => new CepstralSmoother(layout, SPEECH_SMOOTHING),
  'TCS in 2 bands': (layout) => new SubBandSmoother(layout, SPEECH_SMOOTHING, 2),
  'TCS in 4 bands': (layout) => new SubBandSmoother(layout, SPEECH_SMOOTHING, 4),
  'nulling by set': (layout) => new SetNulling(layout),
  'nulling by threshold': (layout) => new ThresholdNulling(layout),
});

/** Harmonics up to 4 kHz that stand 17 dB above the gaps between them. */
const comb = ({ binCount, binHz }, f0) =>
  Float32Array.from({ length: binCount }, (_, bin) =>
    bin * binHz < 4000 ? Math.exp(2 * Math.cos((2 * Math.PI * bin * binHz) / f0)) : 1,
  );

/** The share of a comb's depth that a smoother lets through at once, after a flat spectrum. */
function depthPassed(smoother, layout, f0, told) {
  smoother.smooth(new Float32Array(layout.binCount).fill(1), 0);
  const smoothed = smoother.smooth(comb(layout, f0), told);
  const at = (hz) => smoothed[Math.round(hz / layout.binHz)];
  return Math.log(at(5 * f0) / at(5.5 * f0)) / 4;
}

describe('the bias correction', () => {
  it.each([
    ['eq. 5.18', (layout) => new CepstralSmoother(layout, PRESENCE_SMOOTHING), 9.22, 1.6854],
    ['eq. 3.22', (layout) => new CepstralSmoother(layout, SPEECH_SMOOTHING), 16.518, 1.7274],
    ['nulling above coefficient 32', (layout) => new SetNulling(layout), 3.409, 1.5272],
  ])('has the reference shape and bias for %s', (_, make, shape, bias) => {
    const smoother = make(layoutOf());
    smoother.smooth(new Float32Array(257).fill(1), 0);
    expect(smoother.shape).toBeCloseTo(shape, 3);
    expect(smoother.bias).toBeCloseTo(bias, 4);
  });

  describe.each([{}, ...OTHER_LAYOUTS])('with %o', (changes) => {
    const layout = layoutOf(changes);
    const frames = whiteFrames(layout, 4);
    const run = (smoother, f0) => frames.map((frame, index) => smoother.smooth(frame, f0(index)).slice()).slice(40);

    it.each(SMOOTHERS)('keeps the power through %s', (_, make) => {
      expect(Math.abs(decibels(mean(run(make(layout), () => 0).map(mean))))).toBeLessThan(0.2);
    });

    it('keeps it while the pitch moves', () => {
      const smoother = new CepstralSmoother(layout, { ...SPEECH_SMOOTHING, rahmonics: 2 });
      const smoothed = run(smoother, (index) => 250 + 100 * Math.sin(index / 5));
      expect(decibels(smoother.bias / 1.73)).toBeLessThan(-0.2);
      expect(Math.abs(decibels(mean(smoothed.map(mean))))).toBeLessThan(0.15);
    });

    it('predicts the degrees of freedom', () => {
      const smoother = new CepstralSmoother(layout, PRESENCE_SMOOTHING);
      expect(Math.abs(measuredShape(run(smoother, () => 0)) / smoother.shape - 1)).toBeLessThan(0.2);
    });
  });
});

describe('cepstral smoothing', () => {
  it.each([
    [1, 2, 19],
    [2, 1, 9],
    [4, 0, 4],
  ])('has the ranges of eq. 3.22 with %i sub-bands', (subBands, firstEnd, secondEnd) => {
    const factors = restingFactors(cepstralGrid(layoutOf(), subBands), SPEECH_SMOOTHING, 0.016);
    for (const [q, factor] of factors.entries()) {
      expect(factor).toBeCloseTo(q <= firstEnd ? 0.5 : q <= secondEnd ? 0.7 : 0.97, 6);
    }
  });

  it.each([8000, 16000, 44100])('spares the given pitch, or the one it finds, and no other at %i Hz', (sampleRate) => {
    const layout = layoutOf({ sampleRate });
    const passed = (told) => depthPassed(new CepstralSmoother(layout, SPEECH_SMOOTHING), layout, 250, told);
    expect(passed(250)).toBeGreaterThan(0.7);
    expect(passed(undefined)).toBe(passed(250));
    expect(passed(0)).toBeCloseTo(0.03, 2);
    expect(passed(170)).toBeLessThan(0.05);
  });

  it('spares rahmonics on request', () => {
    const layout = layoutOf();
    const passed = (rahmonics) =>
      depthPassed(new CepstralSmoother(layout, { ...SPEECH_SMOOTHING, rahmonics }), layout, 125, 250);
    expect(passed(0)).toBeLessThan(0.05);
    expect(passed(1)).toBeGreaterThan(0.7);
  });

  it.each(SMOOTHERS.slice(1))('keeps harmonics through %s', (_, make) => {
    expect(depthPassed(make(layoutOf()), layoutOf(), 250, 250)).toBeGreaterThan(0.7);
  });

  it.each(SMOOTHERS)('leaves a flat spectrum flat through %s', (_, make) => {
    const smoothed = make(layoutOf()).smooth(new Float32Array(257).fill(1e-9), 0);
    // The sub-bands' corrections differ a little, and the cheap form leaves the Nyquist bin alone.
    for (const value of smoothed.subarray(0, -1)) expect(Math.abs(decibels(value / smoothed[0]))).toBeLessThan(0.1);
  });

  it.each([2, 4])('follows an envelope across %i sub-bands', (subBands) => {
    const envelope = Float32Array.from({ length: 257 }, (_, bin) => Math.exp(2 * Math.sin(bin / 40)));
    const smoother = new SubBandSmoother(layoutOf(), SPEECH_SMOOTHING, subBands);
    for (let frame = 0; frame < 200; frame++) smoother.smooth(envelope, 0);
    const errors = smoother.smooth(envelope, 0).map((value, bin) => Math.abs(decibels(value / envelope[bin] / 1.73)));
    expect(mean(errors)).toBeLessThan(0.3);
  });

  it('refuses impossible settings and a spectrum of another size', () => {
    expect(() => new CepstralSmoother(layoutOf(), { ...SPEECH_SMOOTHING, pitchTimeConstant: -1 })).toThrow(
      /0 seconds or more/,
    );
    expect(() => new SetNulling(layoutOf(), { shape: 0 })).toThrow(/shape above 0/);
    expect(() => new SubBandSmoother(layoutOf(), SPEECH_SMOOTHING, 3)).toThrow(/power of two from 2 to 16/);
    expect(() => new SetNulling(layoutOf()).smooth(new Float32Array(256))).toThrow(/257 bins, but got 256/);
  });
});
