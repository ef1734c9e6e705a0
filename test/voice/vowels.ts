import { Random } from '../../src/dsp/random.ts';

export const RATE = 16_000;
export const mono = (samples, sampleRate = RATE) => ({ sampleRate, channels: [samples] });
export const tierOf = (...spans) => [
  { name: 'x', intervals: spans.map(([start, end]) => ({ start, end, label: 'a' })) },
];
export const powerOf = (samples) => samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length;

/** A sum of harmonics with these amplitudes, whose pitch is a function of time. */
export function harmonics(seconds, f0At, amplitudes, sampleRate = RATE) {
  let phase = 0;
  return new Float32Array(seconds * sampleRate).map((_, index) => {
    phase += (2 * Math.PI * f0At((index - 0.5) / sampleRate)) / sampleRate;
    return amplitudes.reduce((sum, amplitude, at) => sum + amplitude * Math.cos((at + 1) * phase), 0);
  });
}

/** Resonances that are struck once a period, with the times and strengths of the strokes. */
export function struckVowel({ f0, jitter = 0, shimmer = 0, seconds = 2, sampleRate = RATE }) {
  const random = new Random(f0);
  const samples = new Float32Array(seconds * sampleRate);
  const strokes = [];
  for (let time = 0.001; time < seconds; time += (1 + jitter * random.normal()) / f0) {
    const strength = 0.1 * (1 + shimmer * random.normal());
    strokes.push({ time, strength });
    const end = Math.min(samples.length, (time + 0.02) * sampleRate);
    for (let index = Math.ceil(time * sampleRate); index < end; index++) {
      const after = index / sampleRate - time;
      const ring = (hertz, width) => Math.exp(-Math.PI * width * after) * Math.sin(2 * Math.PI * hertz * after);
      samples[index] += strength * (ring(700, 220) + 0.5 * ring(1200, 240) + 0.1 * ring(2600, 300));
    }
  }
  return { samples, strokes };
}

/** A buzz that falls by 6 dB an octave, through a cascade of resonators. */
export function filteredVowel(f0, formants, seconds = 1) {
  const amplitudes = Array.from({ length: 7500 / f0 }, (_, at) => 0.01 / (at + 1));
  const samples = harmonics(seconds, () => f0, amplitudes);
  for (const hertz of formants) {
    const radius = Math.exp((-Math.PI * (60 + hertz / 40)) / RATE);
    const [a1, a2] = [2 * radius * Math.cos((2 * Math.PI * hertz) / RATE), -(radius ** 2)];
    for (let index = 0; index < samples.length; index++) {
      samples[index] = (1 - a1 - a2) * samples[index] + a1 * (samples[index - 1] ?? 0) + a2 * (samples[index - 2] ?? 0);
    }
  }
  return samples;
}

/** Adds white noise, this far below a power. */
export function withNoise(samples, snrDb, power = powerOf(samples), seed = 1) {
  const noise = new Random(seed).noise(samples.length, Math.sqrt(power / 10 ** (snrDb / 10)));
  return samples.map((sample, index) => sample + noise[index]);
}

/** Joins sounds, with a number for that many seconds of silence. */
export function joined(...parts) {
  return Float32Array.from(parts.flatMap((part) => [...(part.length ? part : new Float32Array(part * RATE))]));
}
