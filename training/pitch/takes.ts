import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { robustLayout } from '../../src/pitch/robust/grid.ts';
import { PITCH_HOP_SECONDS, type PitchRange } from '../../src/pitch/track.ts';
import { addAt, bandLimit, colour, modulate, reverberate, rms } from '../sounds/acoustics.ts';
import { chance, logUniform, pick, RATE, SAMPLE_COUNT, SECONDS } from '../sounds/draws.ts';
import { CONTROL_RATE, holding, singing, talking } from '../sounds/gestures.ts';
import { anyNoise, clatter, drawWithCrowd, hum, restlessNoise, rumble, steadyNoise } from '../sounds/noises.ts';
import { play, speak, type Voice } from '../sounds/voice.ts';

/** A synthetic recording at the tracker's rate, how it is to be tracked, and its true pitch in each frame (0 where unvoiced). */
export interface Take {
  samples: Float32Array;
  f0: Float32Array;
  range: PitchRange;
  live: boolean;
  /** The share of its frames that are learnt from. */
  keptShare: number;
  /** Until a hum is known for background, nothing tells it from a held note. */
  hasHum?: boolean;
}

type Sound = Voice & Pick<Take, 'hasHum'>;

export const USUAL_RANGE = { fmin: 60, fmax: 600 };
const OTHER_RANGES = [
  { fmin: 30, fmax: 300 },
  { fmin: 35, fmax: 350 },
  { fmin: 45, fmax: 450 },
  { fmin: 120, fmax: 1200 },
  { fmin: 200, fmax: 2000 },
];
/**
 * Each kind of take with the draw that it lies below, and its chance of another range than the usual one. A steady
 * sound says the same in every frame, so there are many such takes, and few of their frames are kept.
 */
const KINDS = [
  { make: scene, below: 0.6, otherRanges: 0.1, keptShare: 1 },
  { make: noiseAlone, below: 0.64, otherRanges: 0, keptShare: 0.7 },
  { make: humAlone, below: 0.7, otherRanges: 0, keptShare: 0.2 },
  { make: heldSound, below: 0.93, otherRanges: 0.5, keptShare: 0.12 },
  { make: humThatStays, below: 1, otherRanges: 0.1, keptShare: 0.3 },
];
const TALK_SECONDS = 3;
/** A frame's pitch is the mean over this many control steps to each side. */
const LABEL_REACH = 10;

/** The same seed gives the same takes. */
export function makeTakes(seed: number, count: number): Take[] {
  return drawWithCrowd(seed, count, take);
}

function take(random: Random, crowd: readonly Float32Array[]): Take {
  const draw = random.uniform();
  const { make, otherRanges, keptShare } = KINDS.find(({ below }) => draw < below) ?? KINDS[0];
  const range = chance(random, otherRanges) ? pick(random, OTHER_RANGES) : USUAL_RANGE;
  const { samples, f0, hasHum }: Sound = make(random, range, crowd);
  return { samples: record(random, samples), f0: framePitch(f0), range, live: chance(random, 0.35), keptShare, hasHum };
}

function scene(random: Random, range: PitchRange, crowd: readonly Float32Array[]): Sound {
  const { samples, f0 } = voice(random, range);
  colour(random, samples, random.uniform(-2, 3), random.uniform(0, 4));
  if (chance(random, 0.2)) modulate(random, samples, 5, 2);
  if (chance(random, 0.55)) reverberate(random, samples, random.uniform(-18, 5));
  const level = rms(samples);
  addAt(samples, steadyNoise(random), level * dbToAmplitude(random.uniform(-60, -25)));
  if (chance(random, 0.75)) addNoise(random, samples, level, crowd);
  const hasHum = chance(random, 0.12);
  if (hasHum) addAt(samples, anyHum(random), level * dbToAmplitude(random.uniform(-35, -3)));
  return { samples, f0, hasHum };
}

const unvoiced = (samples: Float32Array): Voice => ({ samples, f0: new Float32Array(SECONDS * CONTROL_RATE) });

function noiseAlone(random: Random): Voice {
  return unvoiced(pick(random, [steadyNoise, rumble, restlessNoise, clatter])(random));
}

/** A vowel or a tone that never pauses, in a quiet room. The ends of the range are the hardest. */
function heldSound(random: Random, { fmin, fmax }: PitchRange): Voice {
  const place = chance(random, 0.65) ? random.uniform() ** 2.5 : 1 - random.uniform() ** 2;
  const gestures = holding(random, fmin * (fmax / fmin) ** place);
  const held = chance(random, 0.3) ? speak(gestures, random) : play(gestures, random);
  addAt(held.samples, steadyNoise(random), rms(held.samples) * dbToAmplitude(random.uniform(-60, -15)));
  return held;
}

/** Speech over a hum, and then the hum alone, which by now is known for background. */
function humThatStays(random: Random, range: PitchRange): Sound {
  const { samples, f0 } = speak(talking(random, usualPitch(random, range)), random);
  const level = rms(samples);
  samples.fill(0, TALK_SECONDS * RATE);
  addAt(samples, anyHum(random), level * dbToAmplitude(random.uniform(-20, -6)));
  addAt(samples, steadyNoise(random), level * dbToAmplitude(random.uniform(-60, -25)));
  return { samples, f0: f0.fill(0, TALK_SECONDS * CONTROL_RATE), hasHum: true };
}

const usualPitch = (random: Random, { fmin, fmax }: PitchRange) => logUniform(random, 1.2 * fmin, 0.6 * fmax);

function anyHum(random: Random): Float32Array {
  const baseHz = chance(random, 0.5) ? pick(random, [50, 60, 100, 120]) : logUniform(random, 40, 900);
  return hum(random, baseHz, logUniform(random, 1, 16));
}

function voice(random: Random, range: PitchRange): Voice {
  const kind = random.uniform();
  if (kind < 0.88) return speak(talking(random, usualPitch(random, range)), random);
  const gestures = singing(random, logUniform(random, 1.1 * range.fmin, range.fmax));
  return kind < 0.94 ? speak(gestures, random) : play(gestures, random);
}

function addNoise(random: Random, samples: Float32Array, level: number, crowd: readonly Float32Array[]): void {
  const [noise, lowestSnrDb] = anyNoise(random, crowd);
  addAt(samples, noise, level * dbToAmplitude(-lowestSnrDb - 28 * random.uniform() ** 1.5));
}

/** Hum or an offset below the usual range, which must not pass for a voice. */
function humAlone(random: Random): Voice {
  const samples = chance(random, 0.3)
    ? new Float32Array(SAMPLE_COUNT).fill(1)
    : hum(random, random.uniform(40, 53), logUniform(random, 1, 4));
  addAt(samples, steadyNoise(random), rms(samples) * dbToAmplitude(random.uniform(-60, -15)));
  return unvoiced(samples);
}

/** What microphones, telephones and resamplers cut off. */
function record(random: Random, samples: Float32Array): Float32Array {
  const lowHz = chance(random, 0.25) ? logUniform(random, 50, 350) : logUniform(random, 0.5, 50);
  bandLimit(samples, lowHz, random.uniform(1, 4), random.uniform(2900, 4400));
  return resample({ sampleRate: RATE, channels: [samples] }, robustLayout(USUAL_RANGE).sampleRate).channels[0];
}

function framePitch(f0: Float32Array): Float32Array {
  return new Float32Array(SECONDS / PITCH_HOP_SECONDS).map((_, frame) => {
    const centre = Math.round(frame * PITCH_HOP_SECONDS * CONTROL_RATE);
    const voiced = f0.subarray(Math.max(0, centre - LABEL_REACH), centre + LABEL_REACH).filter((hz) => hz > 0);
    return f0[centre] > 0 ? meanOf(voiced) : 0;
  });
}
