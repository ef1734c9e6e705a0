import { Random } from '../../src/dsp/random.ts';
import { stftLayout } from '../../src/dsp/stft.ts';
import { periodograms } from '../../src/metrics/gains.ts';

/** The thesis' STFT, with any changes. */
export const layoutOf = (changes = {}) =>
  stftLayout({ sampleRate: 16000, frameSeconds: 0.032, hopSeconds: 0.016, window: 'hann', ...changes });

/** Rates, hops and windows that differ from the thesis', most with zero padding. */
export const OTHER_LAYOUTS = [
  { sampleRate: 8000, hopSeconds: 0.008 },
  { sampleRate: 22050, window: 'root-hann' },
  { sampleRate: 48000, hopSeconds: 0.008 },
  { frameSeconds: 0.064 },
];

/** Whole frames of white noise whose expected power is 1 in every bin. */
export function whiteFrames(layout, seconds, seed = 1) {
  const energy = layout.window.reduce((sum, value) => sum + value * value, 0);
  const edge = Math.ceil(layout.window.length / layout.hop);
  const noise = new Random(seed).noise(Math.round(seconds * layout.sampleRate), energy ** -0.5);
  return periodograms(noise, layout).slice(edge, -edge);
}

export function mean(values) {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

export const decibels = (power) => 10 * Math.log10(power);

/** The squared mean over the variance, away from the real bins at both ends. */
export function measuredShape(frames) {
  const inner = frames.map((frame) => frame.subarray(20, -20));
  const squaredMean = mean(inner.map(mean)) ** 2;
  return squaredMean / (mean(inner.map((frame) => mean(frame.map((value) => value * value)))) - squaredMean);
}
