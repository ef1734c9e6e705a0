import { PitchDetector } from 'pitchy';
import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/index.ts';
import { crossSpectrum, decibels, power } from './support.ts';

const voicedPitches = ({ pitch }) => pitch.f0.filter((hz) => hz > 0).sort();
const median = (values) => Float64Array.from(values).sort()[values.length >> 1];

describe('syntheticVoice', () => {
  it.each([
    [1, 16000],
    [2, 8000],
    [3, 44100],
  ])('has the pitch that it claims, by an independent tracker (seed %i, %i Hz)', (seed, sampleRate) => {
    const { samples, pitch } = syntheticVoice({ sampleRate, seconds: 3, seed });
    const half = Math.round(0.016 * sampleRate);
    const detector = PitchDetector.forFloat32Array(2 * half);
    const cents = [...pitch.f0.keys()]
      .filter((frame) => pitch.f0[frame - 2] > 0 && pitch.f0[frame] > 0 && pitch.f0[frame + 2] > 0)
      .map((frame) => {
        const centre = Math.round(pitch.time[frame] * sampleRate);
        const [hz] = detector.findPitch(samples.subarray(centre - half, centre + half), sampleRate);
        return Math.abs(1200 * Math.log2(hz / pitch.f0[frame]));
      });
    expect(cents.length).toBeGreaterThan(100);
    expect(median(cents)).toBeLessThan(20);
    // In high voices pitchy takes the second harmonic wherever the first formant lies on it.
    expect(cents.filter((error) => error < 150).length / cents.length).toBeGreaterThan(0.8);
  });

  it('has the pauses, fricatives and spectral tilt of speech', () => {
    const { samples, pitch } = syntheticVoice({ sampleRate: 16000, seconds: 20 });
    const usual = power(samples);
    const levelDb = (frame) => decibels(power(samples.subarray(160 * frame, 160 * frame + 160)) / usual);
    const share = (holds) => pitch.f0.filter(holds).length / pitch.f0.length;
    expect(share((hz) => hz > 0)).toBeCloseTo(0.67, 1);
    expect(share((hz, frame) => hz === 0 && levelDb(frame) > -20)).toBeGreaterThan(0.05);
    expect(share((_, frame) => levelDb(frame) < -50)).toBeGreaterThan(0.08);
    const spectrum = crossSpectrum(samples);
    expect(Math.abs(decibels(spectrum[16] / spectrum[128]) - 24)).toBeLessThan(6);
  });

  it('repeats for a seed, varies between seeds, and says the same at every rate', () => {
    const voice = (seed, sampleRate = 16000) => syntheticVoice({ sampleRate, seconds: 2, seed });
    expect(voice(4).samples).toEqual(voice(4).samples);
    expect(voice(4, 48000).pitch).toEqual(voice(4).pitch);
    const middles = Array.from({ length: 12 }, (_, seed) => median(voicedPitches(voice(seed))));
    expect(Math.max(...middles) / Math.min(...middles)).toBeGreaterThan(2);
  });

  it('follows the traits that are given', () => {
    const traits = { pitchHz: 440, intonationSemitones: 0, roughness: 0 };
    expect(new Set(voicedPitches(syntheticVoice({ sampleRate: 16000, seconds: 2, ...traits })))).toEqual(
      new Set([440]),
    );
    expect(() => syntheticVoice({ sampleRate: 16000, seconds: 1, breathiness: 2 })).toThrow(
      /breathiness must be 0 to 1/,
    );
  });
});
