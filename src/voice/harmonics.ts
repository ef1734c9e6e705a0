import { powerToDb } from '../dsp/decibels.ts';
import { type Excerpt, samplesAround } from './excerpt.ts';

/** H1–H2: the first harmonic's level over the second's, in decibels, under a Hann window of some periods. */
export function harmonicDifferenceDb(excerpt: Excerpt, time: number, f0: number, periods: number): number {
  const samples = samplesAround(excerpt, time, Math.round((periods * excerpt.sampleRate) / f0));
  if (!samples) return Number.NaN;
  const step = (2 * Math.PI * f0) / excerpt.sampleRate;
  const difference = powerToDb(hannPower(samples, step) / hannPower(samples, 2 * step));
  return Number.isFinite(difference) ? difference : Number.NaN;
}

/** Goertzel's recursion at `step` radians a sample. The window's cosine has a recursion of the same kind. */
function hannPower(samples: Float32Array, step: number): number {
  const feedback = 2 * Math.cos(step);
  const windowFeedback = 2 * Math.cos((2 * Math.PI) / samples.length);
  let last = 0;
  let beforeLast = 0;
  let cosine = Math.cos(Math.PI / samples.length);
  let lastCosine = cosine;
  for (let index = 0; index < samples.length; index++) {
    const next = samples[index] * (1 - cosine) + feedback * last - beforeLast;
    const nextCosine = windowFeedback * cosine - lastCosine;
    beforeLast = last;
    last = next;
    lastCosine = cosine;
    cosine = nextCosine;
  }
  return last ** 2 + beforeLast ** 2 - feedback * last * beforeLast;
}
