import { describe, expect, it } from 'vitest';
import { simulate } from '../../../sim/index.ts';
import { Random } from '../../../src/dsp/random.ts';
import { Resampler } from '../../../src/dsp/resampler.ts';
import { sink } from '../../../src/dsp/stage.ts';
import { Stft } from '../../../src/dsp/stft.ts';
import { pitchErrors } from '../../../src/metrics/index.ts';
import { CepstralTracker, cepstralSettings, PEAK_SEARCHES } from '../../../src/pitch/cepstral/index.ts';
import { CANDIDATE_COUNT, TrackBuilder } from '../../../src/pitch/track.ts';
import { describeContract } from '../../support/contract.ts';

const RATE = 16_000;

function chain(options, channelCount, next) {
  const settings = cepstralSettings({ method: 'mm-cmap', fmin: 60, fmax: 600, ...options });
  const { layout, resamplerReach: reach } = settings;
  const stft = new Stft(layout, channelCount, 'centred', new CepstralTracker(settings, channelCount, next));
  return new Resampler({ channelCount, fromRate: RATE, toRate: layout.sampleRate, reach }, stft);
}

function track(channels, options = {}) {
  const builder = new TrackBuilder();
  const stage = chain(options, channels.length, sink(builder.add));
  stage.push(channels);
  stage.flush();
  return builder.build();
}

/** Half a second of harmonics that fall as 1/n, over a floor 35 dB down. */
function vowel(f0) {
  const random = new Random(3);
  const phases = Array.from({ length: Math.floor(7500 / f0) }, () => random.uniform(0, 2 * Math.PI));
  return random
    .noise(RATE / 2, 0.015)
    .map((noise, n) =>
      phases.reduce(
        (sum, phase, k) => sum + Math.sin((2 * Math.PI * f0 * (k + 1) * n) / RATE + phase) / (k + 1),
        noise,
      ),
    );
}

const middle = (values) => values.slice(10, -10).sort()[(values.length - 20) >> 1];
const sceneAt = (snrDb) =>
  simulate({
    array: 'thesis',
    seconds: 8,
    seed: 2,
    talkers: [{ azimuthDeg: 90, voice: { pitchHz: 140, intonationSemitones: 4, syllablesPerSecond: 2 } }],
    noises: [{ kind: 'white', snrDb, snrMeasure: 'segmental' }],
  });
const noisy = sceneAt(-10);
const quiet = sceneAt(25);
const grossErrors = (channels, options, scene = noisy) =>
  pitchErrors(track(channels, options), scene.pitch).grossErrorRate;
const start = noisy.mixture.channels.slice(0, 3).map((samples) => samples.subarray(0, RATE));

for (const options of [{}, { preset: 'thesis', rahmonics: 1 }]) {
  describeContract(`CepstralTracker ${JSON.stringify(options)}`, {
    build: (next) => chain(options, 3, next),
    channels: start,
  });
}

describe('the cepstral estimators', () => {
  it.each([[61], [123.4], [310], [590], [40, 30, 300], [1500, 200, 2000]])(
    'read %d Hz between the coefficients',
    (f0, fmin = 60, fmax = 600) => {
      expect(Math.abs(middle(track([vowel(f0)], { fmin, fmax }).f0) / f0 - 1)).toBeLessThan(0.012);
    },
  );

  it.each(PEAK_SEARCHES)(
    'find the period, a whole number of samples, with the preset and the %s search',
    (peakSearch) => {
      expect(20_000 / middle(track([vowel(125)], { preset: 'thesis', peakSearch }).guess)).toBeCloseTo(160, 3);
    },
  );

  it('have the frame and the constants of section 2.4.5 in the preset', () => {
    const { layout, tracking, fmin, fmax } = cepstralSettings({
      method: 'mm-cmap',
      preset: 'thesis',
      fmin: 60,
      fmax: 600,
    });
    expect([layout.sampleRate, layout.window.length, layout.hop]).toEqual([20_000, 512, 200]);
    expect(layout.window.every((value) => value === 1)).toBe(true);
    expect(
      [tracking.smoothing, tracking.deviationSeconds * 20_000, 20_000 / fmin, 20_000 / fmax].map((x) => +x.toFixed(6)),
    ).toEqual([0.8, 23, 255, 41]);
  });

  it("keep the thesis' order in diffuse noise: tracking, then the sum of cepstra, then the beam", () => {
    const { channels } = noisy.mixture;
    const beam = channels.reduce((sum, samples) => sum.map((value, n) => value + samples[n]));
    const thesis = { preset: 'thesis', peakSearch: 'positive' };
    const summed = grossErrors(channels, { ...thesis, method: 'mm-cml' });
    expect(grossErrors(channels, thesis)).toBeLessThan(summed);
    expect(summed).toBeLessThan(grossErrors([beam], { ...thesis, method: 'bf-cml' }));
  });

  it('voice speech, and are right about as often as they say', () => {
    const found = track(quiet.mixture.channels);
    expect(pitchErrors(found, quiet.pitch).frameErrorRate).toBeLessThan(0.12);
    const sure = [...found.guess.keys()].filter((frame) => found.confidence[frame] > 0.8);
    const right = sure.filter((frame) => Math.abs(found.guess[frame] / quiet.pitch.f0[frame] - 1) < 0.1);
    expect(right.length / sure.length).toBeGreaterThan(0.85);
  });

  it.each([1, 4, 128])('leave noise on %d channels unvoiced', (count) => {
    const random = new Random(count);
    const { f0 } = track(Array.from({ length: count }, () => random.noise((count > 4 ? 1 : 6) * RATE)));
    expect(f0.filter(Boolean).length / f0.length).toBeLessThan(0.04);
  });

  it('give one track at any level and beside a dead channel, and no guess in digital silence', () => {
    const usual = track(start);
    for (const gain of [2 ** -14, 2 ** 15]) {
      const scaled = track([new Float32Array(RATE), ...start.map((samples) => samples.map((value) => gain * value))]);
      expect(scaled.guess).toEqual(usual.guess);
    }
    expect(track([new Float32Array(RATE)]).guess.some(Boolean)).toBe(false);
  });

  it('list distinct candidates, the guess first, with strengths that fall and sum to at most 1', () => {
    const { guess, candidates, strengths } = track(start);
    guess.forEach((pitch, frame) => {
      const row = (values) => [...values.subarray(frame * CANDIDATE_COUNT, (frame + 1) * CANDIDATE_COUNT)];
      const pitches = row(candidates).filter(Boolean);
      expect(pitches[0]).toBe(pitch);
      expect(new Set(pitches).size).toBe(pitches.length);
      expect(row(strengths)).toEqual(row(strengths).sort((a, b) => b - a));
      expect(row(strengths).reduce((sum, value) => sum + value)).toBeLessThan(1.0001);
    });
  });

  it('refuse settings that cannot work', () => {
    expect(() => track(start, { peakSearch: 'loud' })).toThrow(/peakSearch.*squared/);
    expect(() => track(start, { rahmonics: -1 })).toThrow(/rahmonics/);
    expect(() => track(start, { preset: 'thesis', fmin: 700, fmax: 900 })).toThrow(/78 to 488 Hz/);
  });
});
