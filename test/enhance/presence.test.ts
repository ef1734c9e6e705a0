import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CohenPresence, MalahPresence } from '../../src/enhance/adaptive-presence.ts';
import { CepstralPresence } from '../../src/enhance/cepstral-presence.ts';
import { detectionThreshold, falseAlarmRate, missRate, optimalFixedSnr } from '../../src/enhance/detection.ts';
import { LocalGlobalPresence } from '../../src/enhance/local-global-presence.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { fixedPriorPresence } from '../../src/noise/likelihood.ts';
import { decibels, layoutOf, mean, measuredShape, OTHER_LAYOUTS, whiteFrames } from '../support/periodograms.ts';

const flat = (value) => new Float32Array(257).fill(value);

describe('presence as detection', () => {
  it('has the error rates of section 5.2.1 at 8 dB', () => {
    const snr = 10 ** 0.8;
    const threshold = detectionThreshold(snr, 1);
    expect(decibels(threshold)).toBeCloseTo(3.626, 3);
    const rates = [1, 5.1].flatMap((shape) => [falseAlarmRate(threshold, shape), missRate(threshold, shape, snr)]);
    expect(rates).toEqual([0.0998, 0.2704, 0.01, 0.0212].map((rate) => expect.closeTo(rate, 4)));
  });

  it.each([
    [5.1, 7.79],
    [5.4, 7.62],
    [24.7, 2.95],
    [25.7, 2.83],
  ])('finds the optimal fixed SNR for shape %d', (shape, snrDb) => {
    expect(Math.abs(decibels(optimalFixedSnr(shape)) - snrDb)).toBeLessThan(0.01);
  });

  const percent = (min, max) => fc.integer({ min, max }).map((value) => value / 100);

  it('gives a presence of one half at the threshold, for any prior', () => {
    const property = fc.property(percent(50, 3000), percent(10, 90), (shape, prior) => {
      const v = vectors();
      const atThreshold = v.fill(1, detectionThreshold(4, shape, prior));
      expect(v.at(fixedPriorPresence(v, atThreshold, shape, 4, prior), 0)).toBeCloseTo(0.5, 4);
    });
    return fc.assert(property, { seed: 1 });
  });

  it('minimises the risk of eq. 5.13 for any prior and costs', () => {
    const property = fc.property(percent(100, 3000), percent(15, 85), percent(30, 300), (shape, prior, missCost) => {
      const snrs = Array.from({ length: 400 }, (_, step) => 0.1 + ((10 ** 1.5 - 0.1) * (step + 0.5)) / 400);
      const risk = (fixedSnr) => {
        const threshold = detectionThreshold(fixedSnr, shape, prior);
        const misses = mean(snrs.map((snr) => missRate(threshold, shape, snr)));
        return (1 - prior) * falseAlarmRate(threshold, shape) + missCost * prior * misses;
      };
      const least = risk(optimalFixedSnr(shape, { prior, missCost }));
      for (let db = -10; db <= 30; db += 2) expect(least).toBeLessThan(risk(10 ** (db / 10)) + 1e-5);
    });
    return fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it.each([{ prior: 1 }, { missCost: 0 }, { falseAlarmCost: -1 }])('refuses %o', (settings) => {
    expect(() => optimalFixedSnr(5, settings)).toThrow(/prior between 0 and 1 and positive costs/);
  });
});

describe('presence with fixed priors', () => {
  it('finds the fixed SNR of Table 5.2', () => {
    expect(decibels(new CepstralPresence(layoutOf()).fixedSnr)).toBeCloseTo(8.71, 2);
  });

  it.each([
    [0.008, 5.17, 24.8],
    [0.016, 5.31, 25.6],
  ])('finds the parameters of Table 5.1 at a hop of %d s', (hopSeconds, localShape, globalShape) => {
    const { local, global } = new LocalGlobalPresence(layoutOf({ hopSeconds }));
    expect([local.reach, global.reach]).toEqual([1, 8]);
    expect(local.shape / localShape).toBeCloseTo(1, 2);
    expect(global.shape / globalShape).toBeCloseTo(1, 2);
    expect([local.fixedSnr, global.fixedSnr].map(decibels).map(Math.round)).toEqual([8, 3]);
  });

  it('computes the shape that noise shows under a zero-padded window', () => {
    const layout = layoutOf({ sampleRate: 22050, window: 'root-hann' });
    const { local } = new LocalGlobalPresence(layout);
    const frames = whiteFrames(layout, 5);
    const sums = frames
      .slice(2)
      .map((frame, index) => frame.map((value, bin) => value + frames[index][bin] + frames[index + 1][bin]))
      .map((sum) => sum.map((_, bin) => mean(sum.subarray(bin, bin + 2 * local.reach + 1))));
    expect(measuredShape(sums) / local.shape).toBeCloseTo(1, 1);
  });

  describe.each([CepstralPresence, LocalGlobalPresence])('%o', (Presence) => {
    it.each([{}, ...OTHER_LAYOUTS])('is near 0 in noise and near 1 at 10 dB with %o', (changes) => {
      const layout = layoutOf(changes);
      const frames = whiteFrames(layout, 2);
      const presenceAt = (snr) => {
        const estimator = new Presence(layout);
        const posteriorSnrs = frames.map((frame) => frame.map((value) => value * (1 + snr)));
        return mean(posteriorSnrs.map((posteriorSnr) => mean(estimator.estimate({ posteriorSnr, f0: 0 }))));
      };
      expect(presenceAt(0)).toBeLessThan(0.02);
      expect(presenceAt(10)).toBeGreaterThan(0.98);
    });
  });
});

describe('presence with adapted priors', () => {
  it("makes Malah's first pass the prior of the second, with an SNR of at least −10 dB", () => {
    const presence = new MalahPresence(layoutOf()).estimate({ posteriorSnr: flat(3), priorSnr: flat(0.001) });
    const ratio = Math.exp((3 * 0.1) / 1.1) / 1.1;
    const first = ratio / (1 + ratio);
    expect(presence[9]).toBeCloseTo((first * ratio) / (first * ratio + 1 - first), 5);
  });

  it.each([
    [-12, 0.002],
    [-7.5, 0.25],
    [-4, 1],
  ])("gives Cohen and Berdugo's prior at a steady %d dB", (snrDb, prior) => {
    const snr = 10 ** (snrDb / 10);
    const estimator = new CohenPresence(layoutOf());
    // At the threshold the observation says nothing, so the presence is the prior.
    const frame = { posteriorSnr: flat(detectionThreshold(snr, 1)), priorSnr: flat(snr) };
    for (let index = 0; index < 14; index++) estimator.estimate(frame);
    expect(estimator.estimate(frame)[100]).toBeCloseTo(prior, 3);
  });

  it('lets that prior fall once the frame is 10 dB under its peak', () => {
    const estimator = new CohenPresence(layoutOf());
    const presenceAt = (snr) => estimator.estimate({ posteriorSnr: flat(1), priorSnr: flat(snr) })[100];
    for (let index = 0; index < 10; index++) expect(presenceAt(10)).toBeCloseTo(1, 3);
    for (let index = 0; index < 6; index++) presenceAt(0.6);
    expect(presenceAt(0.6)).toBeLessThan(0.01);
  });
});
