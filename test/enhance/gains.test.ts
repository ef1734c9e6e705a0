import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { exponentialIntegral } from '../../src/dsp/special.ts';
import { LogSpectralAmplitudeGain, WienerGain } from '../../src/enhance/gain-rules.ts';
import { GainSmoother, gainSmoothingBias } from '../../src/enhance/gain-smoother.ts';
import { DecisionDirectedSnr } from '../../src/enhance/prior-snr.ts';
import { layoutOf, mean, measuredShape } from '../support/periodograms.ts';

const layout = layoutOf();
const random = new Random(1);
const draw = (value) => Float32Array.from({ length: 257 }, value);

describe('gain rules', () => {
  it('follow their formulas from −40 to 40 dB', () => {
    const [priorSnr, posteriorSnr] = [0, 1].map(() => draw(() => 10 ** random.uniform(-4, 4)));
    const wiener = new WienerGain(layout).estimate({ priorSnr });
    const lsa = new LogSpectralAmplitudeGain(layout).estimate({ priorSnr, posteriorSnr });
    for (const [bin, snr] of priorSnr.entries()) {
      expect(wiener[bin]).toBeCloseTo(snr / (1 + snr), 6);
      expect(lsa[bin] / wiener[bin] / Math.exp(exponentialIntegral(wiener[bin] * posteriorSnr[bin]) / 2)).toBeCloseTo(
        1,
        3,
      );
    }
  });
});

describe('the decision-directed SNR', () => {
  it.each([
    [0.016, 0.98],
    [0.008, Math.sqrt(0.98)],
  ])('follows eq. 3.14 at a hop of %d s', (hopSeconds, factor) => {
    const estimator = new DecisionDirectedSnr(layoutOf({ hopSeconds }));
    const estimate = (snr, gain) =>
      estimator.estimate({ posteriorSnr: draw(() => snr), speechGains: draw(() => gain) })[5];
    expect(estimate(0.5, 0)).toBeCloseTo(10 ** -2.5, 6);
    expect(estimate(11, 0.4)).toBeCloseTo(factor * 0.16 * 0.5 + (1 - factor) * 10, 5);
  });
});

it('names a field that a stage needs, if that is missing or of another length', () => {
  const estimator = new DecisionDirectedSnr(layout);
  expect(() => estimator.estimate({ posteriorSnr: draw(() => 1) })).toThrow(/speechGains to give 257 values.*none/);
  expect(() => new GainSmoother(layout).estimate({ gains: new Float32Array(9) })).toThrow(/gains to give 257.*got 9/);
});

describe('smoothing a gain function', () => {
  it('has the bias of eq. 3.10', () => {
    expect(gainSmoothingBias(10 ** (-22 / 20))).toBeCloseTo(1.26328, 5);
  });

  it.each([true, false])('keeps the mean of uniform gains and removes their outliers (logarithm: %s)', (logarithm) => {
    const smoother = new GainSmoother(layout, { logarithm });
    const frames = Array.from({ length: 300 }, () =>
      smoother.estimate({ gains: draw(() => random.uniform()), f0: 0 }).slice(),
    );
    expect(mean(frames.map(mean))).toBeCloseTo(0.503, 1.6);
    // Uniform gains have a shape of 3.
    expect(measuredShape(frames)).toBeGreaterThan(30);
  });

  it('takes a binary mask without a floor', () => {
    const smoother = new GainSmoother(layout, { floorDb: Number.NEGATIVE_INFINITY });
    expect(smoother.estimate({ gains: draw((_, bin) => bin % 2) }).every(Number.isFinite)).toBe(true);
  });
});
