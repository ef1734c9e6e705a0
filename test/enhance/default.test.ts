import { describe, expect, it } from 'vitest';
import { simulate, syntheticVoice } from '../../sim/index.ts';
import { enhance, estoi, resample } from '../../src/index.ts';
import { add, audioOf, between, levelDb, noise, RATE, rms, snrDb } from '../support/signals.ts';

describe.each([false, true])('the learned SNR, live: %s', (live) => {
  const enhanced = (samples, postFilter = {}) => enhance(audioOf([samples]), { live, postFilter }).channels[0];

  it.each([1, 2])('beats plain cepstral smoothing on voice %i, which it was not trained on', (seed) => {
    const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 6, seed });
    const noisy = add(samples, noise(samples.length, rms(samples), seed));
    const [learned, plain] = [enhanced(noisy), enhanced(noisy, { priorSnr: 'tcs' })];
    expect(snrDb(samples, learned)).toBeGreaterThan(snrDb(samples, plain) + 0.5);
    expect(estoi(samples, learned, RATE)).toBeGreaterThan(estoi(samples, plain, RATE));
  });

  it.each([8000, 11_025, 22_050, 44_100, 96_000])('does about as well at %i Hz', (sampleRate) => {
    const gainDb = (rate) => {
      const { samples } = syntheticVoice({ sampleRate: rate, seconds: 4 });
      // The same noise in each hertz, and none counted above 4 kHz.
      const noisy = add(samples, noise(samples.length, rms(samples) * Math.sqrt(rate / RATE)));
      const [result] = enhance(audioOf([noisy], rate), { live }).channels;
      const [speech, before, after] = resample(audioOf([samples, noisy, result], rate), 8000).channels;
      return snrDb(speech, after) - snrDb(speech, before);
    };
    // At 8 kHz there are no high bands to tell of speech.
    expect(gainDb(sampleRate)).toBeGreaterThan(gainDb(RATE) - (sampleRate > 8000 ? 1 : 2));
  });

  it('loses little without a track, and does not take that for a track without voice', () => {
    const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 6 });
    const noisy = add(samples, noise(samples.length, 0.5 * rms(samples)));
    const [trackless] = enhance(audioOf([noisy]), { live, pitch: 'own' }).channels;
    expect(snrDb(samples, trackless)).toBeGreaterThan(snrDb(samples, enhanced(noisy)) - 2);
  });

  it.each([220, 440, 580])('cleans a note held at %i Hz, whose high harmonics stand alone in their bands', (hz) => {
    const clean = syntheticVoice({ sampleRate: RATE, seconds: 7, seed: 2 }).samples;
    for (let index = 2 * RATE; index < clean.length; index++) {
      clean[index] = 0;
      for (let n = 1; n < 10; n++) clean[index] += (0.05 / n) * Math.sin((2 * Math.PI * hz * n * index) / RATE);
    }
    const noisy = add(clean, noise(clean.length, 0.005));
    const heldDb = (samples) => snrDb(between(clean, 2), between(samples, 2));
    expect(heldDb(enhanced(noisy))).toBeGreaterThan(heldDb(noisy) + 1);
  });

  it('takes over 20 dB off a steady noise', () => {
    const samples = noise(4 * RATE, 0.05);
    expect(levelDb(between(enhanced(samples), 1), between(samples, 1))).toBeLessThan(-20);
  });
});

it('takes hum off from the start, offline', () => {
  const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 8, seed: 2 });
  const hum = samples.map((_, index) => 0.05 * Math.cos((2 * Math.PI * 100 * index) / RATE));
  const [result] = enhance(audioOf([add(add(samples, hum), noise(samples.length, 0.005))])).channels;
  expect(snrDb(between(samples, 0, 2), between(result, 0, 2))).toBeGreaterThan(12);
});

describe.each([false, true])('behind a beam, live: %s', (live) => {
  const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 6 });
  const speech = audioOf([Float32Array.from([...samples, ...new Float32Array(RATE)])]);

  /** What the post-filter takes off the beam in the closing pause. */
  function takenOffDb(noises) {
    const { mixture } = simulate({ array: 'ring:4x0.05', talkers: [{ speech, azimuthDeg: 70 }], noises });
    const [beam, filtered] = [true, false].map((beamOnly) => enhance(mixture, { live, beamOnly }).channels[0]);
    return levelDb(between(beam, 6.3, 6.9), between(filtered, 6.3, 6.9));
  }

  it('leaves the start of a clean recording alone when it begins in speech', () => {
    const talkers = [{ speech: audioOf([samples.slice(4400)]), azimuthDeg: 70 }];
    const { mixture } = simulate({ array: 'ring:4x0.05', talkers, noises: [{ field: 'sensor', snrDb: 60 }] });
    const [beam, filtered] = [true, false].map((beamOnly) => enhance(mixture, { live, beamOnly }).channels[0]);
    expect(snrDb(between(beam, 0, 0.5), between(filtered, 0, 0.5))).toBeGreaterThan(live ? 15 : 40);
  });

  it('leaves the speech of a clean recording alone', () => {
    const noises = [{ field: 'sensor', snrDb: 40 }];
    const { mixture } = simulate({ array: 'ring:4x0.05', talkers: [{ speech, azimuthDeg: 70 }], noises });
    const [beam, filtered] = [true, false].map((beamOnly) => enhance(mixture, { live, beamOnly }).channels[0]);
    expect(snrDb(beam, filtered)).toBeGreaterThan(25);
  });

  it('filters a noisy recording', () => {
    const noises = [
      { field: 'sensor', snrDb: 30 },
      { field: 'point', azimuthDeg: 200, snrDb: 20 },
    ];
    expect(takenOffDb(noises)).toBeGreaterThan(12);
  });
});
