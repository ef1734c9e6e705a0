import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { estoi, musicalNoise, noiseReduction, segmentalSnr, siSdr, speechSnr } from '../../src/metrics/index.ts';

const RATE = 16_000;
const LENGTH = 4 * RATE;
const isPause = (index) => index % RATE >= 0.6 * RATE;
/** Bursts of noise with a syllabic envelope. */
const speech = new Random(1)
  .noise(LENGTH)
  .map((sample, index) => (isPause(index) ? 0 : sample * (1.2 + Math.sin((2 * Math.PI * 4 * index) / RATE))));
const noise = new Random(2).noise(LENGTH);
const scaled = (samples, gain) => samples.map((sample) => gain * sample);
const noisy = (gain) => speech.map((sample, index) => sample + gain * noise[index]);

describe('the signal-to-noise measures', () => {
  it('count only the segments with speech', () => {
    const estimate = speech.map((sample, index) => (isPause(index) ? 5 : 0.9 * sample));
    expect(segmentalSnr(speech, estimate, RATE)).toBeCloseTo(20, 3);
    expect(speechSnr(speech, scaled(speech, 0.5), RATE)).toBeCloseTo(6.02, 2);
    const filtered = noise.map((sample, index) => (isPause(index) ? 0 : 0.1 * sample));
    expect(noiseReduction(speech, noise, filtered, RATE)).toBeCloseTo(20, 3);
  });

  it('give SI-SDR as the SNR, whatever the gain and offset', () => {
    const snrDb = 10 * Math.log10((0.6 * (1.2 ** 2 + 0.5)) / 0.1 ** 2);
    expect(Math.abs(siSdr(speech, noisy(0.1)) - snrDb)).toBeLessThan(0.7);
    const moved = noisy(0.1).map((sample) => 3 - 7 * sample);
    expect(siSdr(speech, moved)).toBeCloseTo(siSdr(speech, noisy(0.1)), 3);
  });

  it('stay finite for a perfect and for a silent estimate', () => {
    expect(segmentalSnr(speech, speech, RATE)).toBe(100);
    expect(siSdr(speech, speech)).toBe(100);
    expect(siSdr(speech, scaled(speech, 0))).toBe(-100);
  });

  it('refuse signals of different lengths', () => {
    expect(() => siSdr(speech, speech.subarray(1))).toThrow(/64000 and 63999/);
  });
});

describe('estoi', () => {
  it('runs from 0 for noise to 1 for the speech, at any level', () => {
    expect(estoi(scaled(speech, 1e-4), scaled(speech, 32768), RATE)).toBeCloseTo(1, 5);
    expect(Math.abs(estoi(speech, noise, RATE))).toBeLessThan(0.05);
    expect(estoi(speech, noisy(0.3), RATE)).toBeGreaterThan(estoi(speech, noisy(1), RATE) + 0.2);
  });

  it('has no value for too little speech', () => {
    expect(estoi(speech.subarray(0, 4000), speech.subarray(0, 4000), RATE)).toBeNaN();
    expect(estoi(new Float32Array(10), new Float32Array(10), RATE)).toBeNaN();
  });
});

describe('musicalNoise', () => {
  it('is 0 for a fixed filter', () => {
    const filtered = noise.map((sample, index) => 0.01 * (sample + 0.8 * (noise[index - 1] ?? 0)));
    expect(Math.abs(musicalNoise(noise, filtered, RATE))).toBeLessThan(0.02);
  });

  it('is the log of 1 / p when a share p of the noise is let through', () => {
    const gated = noise.map((sample, index) => (index < LENGTH / 4 ? sample : 0));
    expect(musicalNoise(noise, gated, RATE)).toBeCloseTo(Math.log(4), 1);
  });

  it('looks only at the pauses of given speech', () => {
    expect(musicalNoise(noisy(1), noisy(0.01), RATE, speech)).toBeCloseTo(0, 3);
  });
});
