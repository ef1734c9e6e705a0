import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import { Random } from '../../src/dsp/random.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { addAt, colour, modulate, reverberate, rms } from './acoustics.ts';
import { chance, logUniform, pick, RATE, SAMPLE_COUNT } from './draws.ts';
import { talking } from './gestures.ts';
import { speak } from './voice.ts';

const CROWD_SIZE = 120;

/** Uniform, which any filter soon makes Gaussian. */
function whiteNoise(random: Random): Float32Array {
  const samples = new Float32Array(SAMPLE_COUNT);
  for (let index = 0; index < SAMPLE_COUNT; index++) samples[index] = random.uniform(-1, 1);
  return samples;
}

export function steadyNoise(random: Random): Float32Array {
  return colour(random, whiteNoise(random), random.uniform(-6, 1.5), random.uniform(0, 5));
}

export function rumble(random: Random): Float32Array {
  const noise = colour(random, whiteNoise(random), random.uniform(-16, -7), random.uniform(0, 5));
  return modulate(random, noise, random.uniform(0, 3), logUniform(random, 0.1, 2));
}

export function restlessNoise(random: Random): Float32Array {
  const sum = new Float32Array(SAMPLE_COUNT);
  for (let part = 0; part < 2; part++) {
    const noise = colour(random, whiteNoise(random), random.uniform(-7, 0), random.uniform(2, 9));
    addAt(sum, modulate(random, noise, random.uniform(2, 7), logUniform(random, 0.05, 2)), 1);
  }
  return sum;
}

export function clatter(random: Random): Float32Array {
  const samples = whiteNoise(random);
  const rate = logUniform(random, 0.5, 12) / RATE;
  const rest = logUniform(random, 0.02, 0.4);
  for (let index = 0, envelope = 0, decay = 0; index < SAMPLE_COUNT; index++) {
    if (chance(random, rate))
      [envelope, decay] = [dbToAmplitude(6 * random.normal()), 1 - 1 / (RATE * logUniform(random, 0.0025, 0.1))];
    envelope = envelope * decay + 1e-9;
    samples[index] *= rest + envelope;
  }
  return colour(random, samples, random.uniform(-5, 1), random.uniform(2, 9));
}

/** Harmonics of a steady frequency, each of a random height. */
export function hum(random: Random, baseHz: number, harmonicCount: number): Float32Array {
  const samples = new Float32Array(SAMPLE_COUNT);
  for (let harmonic = 1; harmonic <= harmonicCount && harmonic * baseHz < RATE / 2; harmonic++) {
    const angle = (2 * Math.PI * harmonic * baseHz) / RATE;
    const twiceCosine = 2 * Math.cos(angle);
    let [earlier, now] = [0, (Math.sin(angle) * dbToAmplitude(7 * random.normal())) / harmonic];
    for (let index = 0; index < SAMPLE_COUNT; index++) {
      samples[index] += now;
      const next = twiceCosine * now - earlier;
      earlier = now;
      now = next;
    }
  }
  return samples;
}

/** So many recordings, each from its own random numbers, and all with one crowd. */
export function drawWithCrowd<Drawn>(
  seed: number,
  count: number,
  draw: (random: Random, crowd: readonly Float32Array[]) => Drawn,
): Drawn[] {
  const seeds = new Random(seed);
  const crowd = makeCrowd(seeds);
  return Array.from({ length: count }, () => draw(seeds.fork(), crowd));
}

/** Voices of unit level, to draw babble from. */
function makeCrowd(seeds: Random): Float32Array[] {
  return Array.from({ length: CROWD_SIZE }, () => {
    const random = seeds.fork();
    const { samples } = speak(talking(random, logUniform(random, 85, 260)), random);
    const level = rms(samples);
    return samples.map((value) => value / level);
  });
}

/** One of all these noises, and the lowest SNR at which a voice can still be followed in it. */
export function anyNoise(random: Random, crowd: readonly Float32Array[]): [noise: Float32Array, lowestSnrDb: number] {
  return pick<() => [Float32Array, number]>(random, [
    () => [steadyNoise(random), -10],
    () => [steadyNoise(random), -10],
    () => [rumble(random), -22],
    () => [restlessNoise(random), -6],
    () => [clatter(random), -5],
    () => [babble(random, crowd), -1],
    () => [babble(random, crowd), -1],
  ])();
}

function babble(random: Random, voices: readonly Float32Array[]): Float32Array {
  const sum = new Float32Array(SAMPLE_COUNT);
  for (let count = logUniform(random, 4, 40); count > 0; count--) {
    const voice = pick(random, voices);
    const shift = Math.floor(random.uniform(0, SAMPLE_COUNT));
    const v = vectors();
    const shifted = v.slice(v.concat(v.load(voice), v.load(voice)), shift, SAMPLE_COUNT);
    v.store(sum, v.mix(v.load(sum), 1, shifted, dbToAmplitude(3 * random.normal())));
  }
  return colour(random, reverberate(random, sum, random.uniform(-5, 10)), random.uniform(-3, 1), 3);
}
