import { PitchDetector } from 'pitchy';
import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/index.ts';
import { crossSpectrum, decibels, power } from './support.ts';

const voicedPitches = ({ pitch }) => pitch.f0.filter((hz) => hz > 0).sort();
const median = (values) => Float64Array.from(values).sort()[values.length >> 1];
const brief = (traits) => syntheticVoice({ sampleRate: 16000, seconds: 2, ...traits });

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

  it.each([40, 110, 440, 1100])('holds a vowel at %i Hz with the vibrato that it claims', (pitchHz) => {
    const { samples, pitch } = brief({ manner: 'held', pitchHz, vibratoSemitones: 0.7, vibratoHz: 5, roughness: 0 });
    const swing = voicedPitches({ pitch }).map((hz) => 12 * Math.log2(hz / pitchHz));
    expect(swing.length).toBeGreaterThan(195);
    expect([swing[0], swing.at(-1)]).toEqual([expect.closeTo(-0.7, 1), expect.closeTo(0.7, 1)]);
    const half = Math.max(160, Math.round(18000 / pitchHz));
    const detector = PitchDetector.forFloat32Array(2 * half);
    const cents = [...pitch.f0.keys()].slice(10, -10).map((frame) => {
      const [hz] = detector.findPitch(samples.subarray(160 * frame - half, 160 * frame + half), 16000);
      return Math.abs(1200 * Math.log2(hz / pitch.f0[frame]));
    });
    expect(median(cents)).toBeLessThan(20);
  });

  it('follows a given contour, and is silent where that is 0', () => {
    const contour = (time) => (time > 0.8 && time < 1.2 ? 0 : 100 * 2 ** time);
    const { samples, pitch } = brief({ manner: 'held', contour });
    for (const frame of [10, 70, 100, 130, 190]) expect(pitch.f0[frame]).toBeCloseTo(contour(frame / 100), 2);
    expect(decibels(power(samples.subarray(15000, 19000)) / power(samples))).toBeLessThan(-40);
    expect(() => brief({ contour: () => Number.NaN })).toThrow(/contour must give 0 or 30 to 1500 Hz/);
  });

  it('whispers without a period, creaks low, laughs high in short calls, and sings notes of the scale', () => {
    const whisper = brief({ manner: 'whisper' });
    expect(voicedPitches(whisper)).toHaveLength(0);
    expect(Math.abs(decibels(power(whisper.samples) / power(brief({}).samples)))).toBeLessThan(3);
    const middle = (traits) => median(voicedPitches(brief({ pitchHz: 120, ...traits })));
    expect(middle({ creakiness: 1 })).toBeLessThan(75);
    expect(middle({ manner: 'laughter' })).toBeGreaterThan(150);
    const { f0 } = brief({ manner: 'laughter' }).pitch;
    expect(f0.filter((hz, frame) => hz > 0 && f0[frame - 1] === 0).length).toBeGreaterThanOrEqual(4);
    const notes = voicedPitches(brief({ manner: 'sung', pitchHz: 440, vibratoSemitones: 0, roughness: 0 }));
    const offScale = (hz) => Math.abs(((12 * Math.log2(hz / 55) + 0.5) % 1) - 0.5);
    expect(median(notes.map(offScale))).toBeLessThan(0.02);
    expect(median(voicedPitches(brief({ age: 'child' })))).toBeGreaterThan(230);
  });
});
