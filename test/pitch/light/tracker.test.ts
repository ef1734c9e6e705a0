import { describe, expect, it } from 'vitest';
import { pitchy } from '../../../bench/pitch-accuracy/peers.ts';
import { simulate, syntheticVoice } from '../../../sim/index.ts';
import { sink } from '../../../src/dsp/stage.ts';
import { pitchErrors, poolPitchErrors } from '../../../src/metrics/index.ts';
import { lightPitchChain } from '../../../src/pitch/light/tracker.ts';
import { describeContract } from '../../support/contract.ts';
import { add, audioOf, noise, RATE, scaled, vowel } from '../../support/signals.ts';

function track(samples, options = {}) {
  const frames = [];
  const { stage } = lightPitchChain(
    { sampleRate: RATE, ...options },
    sink((frame) => frames.push({ ...frame })),
  );
  stage.push([samples]);
  stage.flush();
  return Object.fromEntries(['time', 'f0', 'guess'].map((name) => [name, frames.map((frame) => frame[name])]));
}

function note(hz, amplitudeOf, sampleRate = RATE) {
  const samples = new Float32Array(0.2 * sampleRate);
  for (let harmonic = 1; harmonic * hz < 6000; harmonic++) {
    const [amplitude, step] = [0.1 * amplitudeOf(harmonic), (2 * Math.PI * harmonic * hz) / sampleRate];
    for (let index = 0; amplitude && index < samples.length; index++) {
      samples[index] += amplitude * Math.sin(step * index + harmonic ** 2);
    }
  }
  return samples;
}

/** The worst of the frames whose windows lie inside the note. */
const centsOff = ({ f0 }, hz) => Math.max(...f0.slice(5, -5).map((found) => Math.abs(1200 * Math.log2(found / hz))));

const TIMBRES = {
  sine: (harmonic) => Number(harmonic === 1),
  sawtooth: (harmonic) => 1 / harmonic,
  clarinet: (harmonic) => (harmonic % 2) / harmonic,
  'note with a strong second harmonic': (harmonic) => [0, 0.3, 1, 0.3, 0.3][harmonic] ?? 0,
  'note without its fundamental': (harmonic) => (harmonic > 1 && harmonic < 9 ? 1 / harmonic : 0),
};

describe('the light tracker', () => {
  it.each(Object.keys(TIMBRES))('places a %s from 55 to 1,100 Hz within 3 cents', (timbre) => {
    for (let step = 0; step <= 13; step++) {
      const hz = 55 * 20 ** (step / 13);
      expect(centsOff(track(note(hz, TIMBRES[timbre])), hz), `${hz} Hz`).toBeLessThan(3);
    }
  });

  it.each([8000, 22_050, 44_100, 48_000, 96_000])('is as exact at %i Hz, and has a frame within 42 ms', (rate) => {
    expect(centsOff(track(note(82.41, TIMBRES.sine, rate), { sampleRate: rate }), 82.41)).toBeLessThan(3);
    const { latency } = lightPitchChain({ sampleRate: rate }, sink(Boolean));
    expect(latency / rate).toBeLessThan(0.042);
  });

  it('reaches the ends of its widest range', () => {
    for (const hz of [41.2, 1760]) {
      expect(centsOff(track(note(hz, TIMBRES.sawtooth), { fmin: 40, fmax: 1800 }), hz)).toBeLessThan(5);
    }
    for (const range of [{ fmin: 30 }, { fmax: 2000 }, { fmin: 300, fmax: 200 }, { fmin: '60' }]) {
      expect(() => track(new Float32Array(1), range)).toThrow('from 40 to 1800 Hz');
    }
  });

  it('has under a third of pitchy’s gross errors on speech', async () => {
    const [ours, theirs] = [[], []];
    for (const seed of [1, 2, 3, 4]) {
      const { samples, pitch } = syntheticVoice({ sampleRate: RATE, seconds: 4, seed });
      ours.push(pitchErrors(track(samples), pitch));
      theirs.push(pitchErrors(await pitchy(audioOf([samples])), pitch));
    }
    expect(poolPitchErrors(ours).grossErrorRate).toBeLessThan(poolPitchErrors(theirs).grossErrorRate / 3);
    expect(poolPitchErrors(ours).frameErrorRate).toBeLessThan(0.1);
  });

  it.each(['white', 'pink', 'speech-shaped'])('finds no pitch in %s noise', (kind) => {
    const scene = { array: { microphones: [[0, 0, 0]] }, seconds: 3, noises: [{ kind, field: 'sensor', snrDb: 0 }] };
    const { f0 } = track(simulate(scene).noise.channels[0]);
    expect(f0.filter(Boolean).length / f0.length).toBeLessThan(0.01);
  });

  it('is the same at any level and on an offset, and outlives a sample that is not sound', () => {
    const samples = note(220, TIMBRES.sawtooth);
    for (const changed of [scaled(samples, 1e-4), scaled(samples, 3e4), samples.map((sample) => sample + 0.3)]) {
      expect(centsOff(track(changed), 220)).toBeLessThan(3);
    }
    const { f0, guess } = track(samples.with(10, Number.NaN));
    expect(guess.every(Number.isFinite)).toBe(true);
    expect(f0[10]).toBeCloseTo(220, 0);
  });
});

describeContract('the light tracker', {
  build(next) {
    const { stage, latency } = lightPitchChain({ sampleRate: RATE }, next);
    return Object.assign(stage, { latency });
  },
  channels: [
    add(
      vowel((time) => 120 + 100 * time, 0.5),
      noise(RATE / 2, 0.01),
    ),
  ],
  latency: (chain) => chain.latency,
  position: (frame) => (frame * RATE) / 100,
});
