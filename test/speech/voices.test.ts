// The recorded speech of the fitting had few or none of these manners, and these seeds had no part in it.
import { describe, expect, it } from 'vitest';
import { simulate, syntheticVoice } from '../../sim/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { enhance, findSpeech, pitchErrors, resample, siSdr, trackPitch } from '../../src/index.ts';
import { add, audioOf, between, levelDb, noise, RATE, rms, scaled, snrDb } from '../support/signals.ts';

const voice = (traits = {}, seconds = 4) => syntheticVoice({ sampleRate: RATE, seconds, seed: 3, ...traits });
const atLevelOf = (sound, samples, decibels) => scaled(sound, (rms(samples) / rms(sound)) * 10 ** (decibels / 20));
const voicedShare = (f0) => f0.filter(Boolean).length / f0.length;

/** Short rings at random moments, like keys or crockery. */
function clicks(length, seed = 1) {
  const random = new Random(seed);
  const samples = new Float32Array(length);
  for (let start = 0; start < length; start += Math.round(random.uniform(0.05, 0.3) * RATE)) {
    const [hz, height] = [random.uniform(800, 5000), random.uniform(0.3, 1)];
    for (let at = 0; at < 800 && start + at < length; at++) {
      samples[start + at] =
        height * Math.exp(-at / 90) * (random.normal() / 2 + Math.sin((2 * Math.PI * hz * at) / RATE));
    }
  }
  return samples;
}

describe.each([false, true])('live: %s', (live) => {
  const enhanced = (samples) => enhance(audioOf([samples]), { live }).channels[0];

  it.each([
    { manner: 'sung', pitchHz: 260 },
    { manner: 'sung', pitchHz: 700 },
    { manner: 'held', pitchHz: 110 },
    { age: 'child' },
    { manner: 'laughter' },
  ])('a voice with %j survives, clean and in noise', (traits) => {
    const { samples } = voice(traits);
    expect(snrDb(samples, enhanced(samples))).toBeGreaterThan(20);
    const result = enhanced(add(samples, noise(samples.length, 0.18 * rms(samples))));
    expect(levelDb(result, samples)).toBeGreaterThan(-1.5);
    expect(snrDb(samples, result)).toBeGreaterThan(13);
  });

  // Both are like noise until a syllable or two have been heard.
  it.each([{ manner: 'whisper' }, { creakiness: 1 }])(
    'a voice with %j keeps its level after its first second',
    (traits) => {
      const { samples } = voice(traits);
      for (const share of [0, 0.18]) {
        const result = enhanced(add(samples, noise(samples.length, share * rms(samples))));
        expect(levelDb(between(result, 1), between(samples, 1))).toBeGreaterThan(share ? -3 : -1.5);
      }
    },
  );

  it('sudden noise comes off, and is no voice', () => {
    const { samples, pitch } = voice();
    const noisy = add(samples, atLevelOf(clicks(samples.length), samples, -3));
    expect(siSdr(samples, enhanced(noisy))).toBeGreaterThan(siSdr(samples, noisy) + 6);
    expect(pitchErrors(trackPitch(audioOf([noisy]), { live }), pitch).grossErrorRate).toBeLessThan(0.06);
    expect(voicedShare(trackPitch(audioOf([clicks(4 * RATE)]), { live }).f0)).toBeLessThan(0.02);
  });

  it('wind comes off', () => {
    const { samples } = voice();
    const [rumble] = resample(resample(audioOf([noise(samples.length, 1)]), 200), RATE).channels;
    const gusts = rumble.map((value, at) => value * Math.exp(Math.sin((2 * Math.PI * 0.7 * at) / RATE)));
    expect(siSdr(samples, enhanced(add(samples, atLevelOf(gusts, samples, 0))))).toBeGreaterThan(12);
  });

  it("a man's voice is followed in the telephone band", () => {
    const { samples, pitch } = voice({ pitchHz: 100 }, 6);
    const [[narrow], [low]] = [8000, 640].map((rate) => resample(resample(audioOf([samples]), rate), 8000).channels);
    const track = trackPitch(audioOf([narrow.map((value, at) => value - low[at])], 8000), { live });
    expect(pitchErrors(track, pitch).frameErrorRate).toBeLessThan(0.08);
  });

  it('speech is found in noise, within 0.1 s, or live within the pause that it waits out', () => {
    const turns = [
      [1, 3],
      [5, 6.5],
    ];
    const scene = simulate({
      array: { microphones: [[0, 0, 0]] },
      seconds: 8,
      talkers: [{ turns, voice: { manner: 'held' } }],
      noises: [{ snrDb: 5 }],
    });
    const noisy = add(scene.mixture.channels[0], atLevelOf(clicks(8 * RATE), scene.mixture.channels[0], -6));
    const found = findSpeech(audioOf([noisy]), { live, paddingSeconds: 0 }).flatMap(({ start, end }) => [start, end]);
    expect(found).toHaveLength(4);
    for (const [index, time] of turns.flat().entries())
      expect(Math.abs(found[index] - time)).toBeLessThan(live && index % 2 ? 0.3 : 0.1);
    expect(findSpeech(audioOf([between(noisy, 3.3, 4.8)]), { live })).toEqual([]);
  });
});

it('takes mains buzz for noise from the start, offline, once speech has sounded over it', () => {
  const { samples } = voice({}, 6);
  const spoken = new Float32Array(8 * RATE);
  spoken.set(samples, 2 * RATE);
  const buzz = spoken.map((_, at) =>
    [1, 2, 3, 5, 7, 9, 11].reduce((sum, n) => sum + Math.sin((2 * Math.PI * 100 * n * at) / RATE + n * n) / n, 0),
  );
  const noisy = add(add(spoken, atLevelOf(buzz, samples, -20)), noise(spoken.length, 1e-4));
  expect(voicedShare(trackPitch(audioOf([noisy])).f0.slice(0, 190))).toBeLessThan(0.05);
});
