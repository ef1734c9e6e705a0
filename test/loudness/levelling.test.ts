import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { Limiter } from '../../src/loudness/limiter.ts';
import { gatedLoudness, KWeighting } from '../../src/loudness/meter.ts';
import { delivery } from '../../src/pipeline/delivery.ts';
import { describeContract } from '../support/contract.ts';

const RATE = 8000;

function lufs(samples, sampleRate = RATE) {
  const [weighting, hop] = [new KWeighting(sampleRate), sampleRate / 100];
  const power = (_, index) => weighting.energyOf(samples.subarray(index * hop, (index + 1) * hop)) / hop;
  return gatedLoudness(Array.from({ length: Math.floor(samples.length / hop) }, power), 0.01);
}

function through(build, samples) {
  const output = [];
  const stage = build(sink(([part]) => output.push(...part)));
  stage.push([samples]);
  stage.flush();
  return Float32Array.from(output);
}

/** Four syllables a second of unequal stress, with a wandering pitch. */
function talk(seconds, f0, level) {
  let phase = 0;
  return new Float32Array(seconds * RATE).map((_, index) => {
    const time = index / RATE;
    phase += (2 * Math.PI * f0 * (1 + 0.08 * Math.sin(5 * time))) / RATE;
    let sum = 0;
    for (let n = 1; n * f0 < 3000; n++) sum += Math.sin(n * phase + n) / n;
    return level * sum * Math.max(0, Math.sin(8 * Math.PI * time) + 0.5) * (1 + 0.3 * Math.sin(7 * time));
  });
}

/** Stretches end to end, over a steady hiss. */
function conversation(...parts) {
  const random = new Random(1);
  return Float32Array.from(
    parts.flatMap((part) => [...part]),
    (sample) => sample + 1e-4 * random.normal(),
  );
}

const pause = (seconds) => new Float32Array(seconds * RATE);
const between = (samples, start, end) => samples.subarray(start * RATE, end * RATE);
const level = (samples, live, loudnessLufs = -23) =>
  through((next) => delivery({ sampleRate: RATE, live }, { loudnessLufs }, next).stage, samples);

describe('the meter', () => {
  const sine = (hertz, sampleRate, gainAt = (_) => 1) =>
    new Float32Array(8 * sampleRate).map(
      (_, i) => gainAt(i / sampleRate) * Math.sin((2 * Math.PI * hertz * i) / sampleRate),
    );

  it.each([16000, 44100, 48000])("reads BS.1770's sine as −3.01 LUFS at %i Hz", (sampleRate) => {
    expect(lufs(sine(997, sampleRate), sampleRate)).toBeCloseTo(-3.01, 1);
  });

  it('hears the treble 4 dB louder, and leaves pauses out', () => {
    expect(lufs(sine(10000, 48000), 48000)).toBeCloseTo(-3.01 - 0.691 + 4.04, 1);
    expect(
      Math.abs(
        lufs(
          sine(997, 16000, (time) => (time < 5 ? 1 : 0.01)),
          16000,
        ) + 3.01,
      ),
    ).toBeLessThan(0.2);
  });
});

describe('the limiter', () => {
  const limit = (samples) => through((next) => new Limiter(RATE, next), samples);

  it('lets no peak past −1 dB', async () => {
    const samples = fc.array(
      fc.oneof({ arbitrary: fc.constant(0.5), weight: 9 }, fc.float({ min: -4, max: 4, noNaN: true })),
      { maxLength: 400, size: 'max' },
    );
    const property = fc.property(samples, (values) => {
      const output = limit(Float32Array.from(values));
      expect(output).toHaveLength(values.length);
      expect(Math.max(...output.map(Math.abs))).toBeLessThan(0.8913);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('leaves what is below it as it was', () => {
    expect(limit(talk(0.2, 120, 0.1))).toEqual(talk(0.2, 120, 0.1));
  });
});

describe('levelling', () => {
  const input = conversation(pause(1), talk(3, 110, 0.1), talk(3, 210, 0.005), pause(4), talk(3, 110, 0.1));

  it.each([
    [false, 0, 1],
    [true, 1, 2],
  ])('gives each turn the loudness, with live %s', (live, settling, tolerance) => {
    const output = level(input, live);
    expect(output).toHaveLength(input.length);
    for (const start of [1, 4, 11]) {
      expect(Math.abs(lufs(between(output, start + settling, start + 3)) + 23)).toBeLessThan(tolerance);
    }
  });

  it.each([false, true])('never raises noise further than the turn before it, with live %s', (live) => {
    const output = level(input, live);
    const gain = (start, end) => lufs(between(output, start, end)) - lufs(between(input, start, end));
    expect(gain(0, 0.7)).toBeLessThan(0.1);
    expect(gain(8, 10.5)).toBeLessThan(gain(6, 7) + 1);
    const hiss = conversation(pause(2));
    expect(level(hiss, live)).toEqual(hiss);
  });

  it("does not depend on the input's level, and does not clip even at −5 LUFS", () => {
    const [quiet, loud] = [0.01, 5].map((factor) => level(talk(2, 150, 0.1 * factor), false));
    expect(lufs(quiet)).toBeCloseTo(lufs(loud), 1);
    expect(Math.max(...level(talk(2, 150, 0.1), false, -5).map(Math.abs))).toBeLessThan(0.8913);
  });

  it('refuses a loudness with the wrong sign', () => {
    expect(() => level(input, false, 23)).toThrow(/from -70 to -5 LUFS/);
  });
});

for (const live of [false, true]) {
  describeContract(`delivery with live ${live}`, {
    build: (next) => delivery({ sampleRate: RATE, live }, { loudnessLufs: -23, outputRate: 11025 }, next).stage,
    channels: [conversation(talk(1, 110, 0.1), talk(1, 210, 0.005))],
    position: (index) => index,
  });
}
