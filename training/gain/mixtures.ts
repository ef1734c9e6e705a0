import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { addAt, colour, reverberate } from '../sounds/acoustics.ts';
import { chance, logUniform, RATE, SAMPLE_COUNT } from '../sounds/draws.ts';
import { holding, singing, talking } from '../sounds/gestures.ts';
import { anyNoise, drawWithCrowd, steadyNoise } from '../sounds/noises.ts';
import { speak } from '../sounds/voice.ts';

/** A synthetic voice of unit level, alone and with what the post-filter is to take off. */
export interface Mixture {
  speech: Float32Array;
  noisy: Float32Array;
}

/** Speech can be made pleasant only this far above the SNR at which its pitch can be followed. */
const SNR_MARGIN_DB = 6;
const SNR_SPAN_DB = 27;
/** Reflections that come later than this count as noise. */
const LATE_SECONDS = 0.05;

/** The same seed gives the same mixtures. */
export function makeMixtures(seed: number, count: number): Mixture[] {
  return drawWithCrowd(seed, count, mixture);
}

function mixture(random: Random, crowd: readonly Float32Array[]): Mixture {
  const speech = new Float32Array(SAMPLE_COUNT);
  addAt(speech, voice(random), 1);
  const noisy = speech.slice();
  addAt(noisy, steadyNoise(random), dbToAmplitude(random.uniform(-50, -25)));
  const [noise, lowestSnrDb] = chance(random, 0.25) ? [steadyNoise(random), -10] : anyNoise(random, crowd);
  addAt(noisy, noise, dbToAmplitude(-lowestSnrDb - SNR_MARGIN_DB - SNR_SPAN_DB * random.uniform() ** 1.3));
  if (chance(random, 0.3)) addAt(noisy, lateEcho(random, speech), dbToAmplitude(random.uniform(-25, -8)));
  return { speech, noisy };
}

function voice(random: Random): Float32Array {
  const kind = random.uniform();
  const perform = kind < 0.88 ? talking : kind < 0.94 ? singing : holding;
  const gestures = perform(random, logUniform(random, 75, perform === talking ? 300 : 500));
  const samples = colour(random, speak(gestures, random).samples, random.uniform(-2, 3), random.uniform(0, 4));
  return chance(random, 0.8) ? reverberate(random, samples, random.uniform(-25, -5)) : samples;
}

function lateEcho(random: Random, speech: Float32Array): Float32Array {
  const delay = LATE_SECONDS * RATE;
  const delayed = new Float32Array(SAMPLE_COUNT);
  delayed.set(speech.subarray(0, -delay), delay);
  return reverberate(random, delayed, 30);
}
