import { dbToAmplitude } from '../src/dsp/decibels.js';
import type { Random } from '../src/dsp/random.js';
import { vectors } from '../src/kernels/vectors.js';
import { chance, logUniform, pick, RATE, SAMPLE_COUNT, wander } from './draws.js';

const FFT_SIZE = 2 ** 16;
const WIDTH = FFT_SIZE / 2 + 4;
const CURVE_POINTS = 1024;

export function rms(samples: Float32Array): number {
  const v = vectors();
  const x = v.load(samples);
  return Math.sqrt(v.dot(x, x) / samples.length) + 1e-12;
}

/** Adds `part` to `target` at the given root mean square. */
export function addAt(target: Float32Array, part: Float32Array, level: number): void {
  const factor = level / rms(part);
  const v = vectors();
  v.store(target, v.mix(v.load(target), 1, v.load(part), factor));
}

/** Filters by a gain at each frequency, without delay. */
function shape(samples: Float32Array, gainAt: (hz: number, point: number) => number): Float32Array {
  const curve = new Float32Array(CURVE_POINTS + 1).map((_, point) =>
    gainAt((Math.max(point, 0.5) * RATE) / 2 / CURVE_POINTS, point),
  );
  const positions = new Float32Array(WIDTH);
  for (let bin = 0; bin < WIDTH; bin++) positions[bin] = (2 * bin * CURVE_POINTS) / FFT_SIZE;
  const v = vectors();
  const gains = v.interpolate(v.load(curve), v.load(positions));
  v.store(samples, v.inverseFft(v.scaleBins(v.fft(v.load(samples), FFT_SIZE), gains, WIDTH)));
  return samples;
}

/** Tilts a sound by decibels an octave, and adds hills and dales of the given depth. */
export function colour(random: Random, samples: Float32Array, tiltDb: number, rippleDb: number): Float32Array {
  const ripple = wander(random, 400, random.uniform(15, 60));
  const kneeHz = logUniform(random, 20, 200);
  return shape(samples, (hz) => {
    const octave = Math.log2(1 + hz / kneeHz);
    return dbToAmplitude(tiltDb * octave + rippleDb * ripple[Math.floor(50 * octave)]);
  });
}

export function bandLimit(samples: Float32Array, lowHz: number, order: number, highHz: number): Float32Array {
  return shape(samples, (hz) => 1 / Math.sqrt((1 + (lowHz / hz) ** (2 * order)) * (1 + (hz / highHz) ** 32)));
}

/** Adds a few reflections and a tail that decays, together `echoDb` above the direct sound. */
export function reverberate(random: Random, samples: Float32Array, echoDb: number): Float32Array {
  const rt60 = logUniform(random, 0.15, 0.9);
  const decay = dbToAmplitude(-60 / (rt60 * RATE));
  const response = new Float32Array(Math.round(0.8 * rt60 * RATE));
  const denseFrom = random.uniform(0.005, 0.06) * RATE;
  for (let index = 16, envelope = 1; index < response.length; index++, envelope *= decay) {
    const density = Math.min(1, 0.02 + (index / denseFrom) ** 2);
    if (chance(random, density)) response[index] = (envelope * random.uniform(-1, 1)) / Math.sqrt(density);
  }
  const factor = dbToAmplitude(echoDb) / (rms(response) * Math.sqrt(response.length));
  // The product below conjugates the response, so it is laid out backwards in time.
  const reversed = new Float32Array(FFT_SIZE);
  for (let index = 1; index < response.length; index++) reversed[FFT_SIZE - index] = factor * response[index];
  reversed[0] = 1;
  const v = vectors();
  const product = v.adjointProduct(v.fft(v.load(reversed), FFT_SIZE), v.fft(v.load(samples), FFT_SIZE), 1, WIDTH);
  v.store(samples, v.inverseFft(product));
  return samples;
}

/** Uniform, which any filter soon makes Gaussian. */
function whiteNoise(random: Random): Float32Array {
  const samples = new Float32Array(SAMPLE_COUNT);
  for (let index = 0; index < SAMPLE_COUNT; index++) samples[index] = random.uniform(-1, 1);
  return samples;
}

/** Makes the level wander by about `depthDb`, with a bend every `seconds`. */
export function modulate(random: Random, samples: Float32Array, depthDb: number, seconds: number): Float32Array {
  const curve = wander(random, SAMPLE_COUNT, seconds * RATE);
  const v = vectors();
  v.store(samples, v.mul(v.load(samples), v.exp(v.affine(v.load(curve), Math.log(dbToAmplitude(depthDb)), 0))));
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
      [envelope, decay] = [dbToAmplitude(6 * random.normal()), 1 - 1 / logUniform(random, 20, 800)];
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

export function babble(random: Random, voices: readonly Float32Array[]): Float32Array {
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
