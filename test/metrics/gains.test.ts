import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { applyGains, periodograms, presenceErrors } from '../../src/metrics/index.ts';
import { layoutOf } from '../support/periodograms.ts';

const layout = layoutOf();
const mapOf = (samples, valueAt, on = layout) =>
  periodograms(samples, on).map((frame) => frame.map((_, bin) => valueAt(bin)));

describe('applying gains', () => {
  it('scales samples of any length, in time, with either synthesis window', async () => {
    const synthesis = fc.constantFrom(undefined, 'rectangular');
    const property = fc.property(fc.integer({ min: 1, max: 3000 }), synthesis, (length, synthesisWindow) => {
      const padded = layoutOf({ sampleRate: 22050, hopSeconds: 0.01, synthesisWindow });
      const samples = new Random(length).noise(length);
      const halved = applyGains(
        samples,
        padded,
        mapOf(samples, () => 0.5, padded),
      );
      expect(halved.length).toBe(length);
      expect(halved.every((sample, index) => Math.abs(sample - samples[index] / 2) < 1e-5)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('refuses gains of another recording', () => {
    const gains = mapOf(new Float32Array(1000), () => 1);
    expect(() => applyGains(new Float32Array(2000), layout, gains)).toThrow(/9 frames of 257 bins.*got 5 of 257/);
  });
});

describe('speech distortion and noise leakage', () => {
  const tone = Float32Array.from(
    { length: 32000 },
    (_, index) => Math.sin((Math.PI * index) / 8) * Math.sin((Math.PI * index) / 32000),
  );
  const noise = new Random(1).noise(tone.length);
  const errors = (valueAt) => presenceErrors(tone, noise, layout, mapOf(tone, valueAt));

  it.each([0, 0.3, 1])('are (1 − p)² and p² for a constant presence of %d', (presence) => {
    expect(errors(() => presence)).toEqual({
      speechDistortion: expect.closeTo((1 - presence) ** 2, 4),
      noiseLeakage: expect.closeTo(presence ** 2, 4),
    });
  });

  it('count only the noise outside the speech', () => {
    const { speechDistortion, noiseLeakage } = errors((bin) => Number(bin < 128));
    expect(speechDistortion).toBe(0);
    expect(noiseLeakage).toBeCloseTo(0.495, 1.7);
  });
});
