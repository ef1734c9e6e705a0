import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { chance, logUniform, RATE, SAMPLE_COUNT, wander } from './draws.ts';

const FFT_SIZE = 2 ** 17;
const WIDTH = FFT_SIZE / 2 + 4;
const CURVE_POINTS = 2048;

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
function shape(samples: Float32Array, gainAt: (hz: number) => number): Float32Array {
  const curve = new Float32Array(CURVE_POINTS + 1).map((_, point) =>
    gainAt((Math.max(point, 0.5) * RATE) / 2 / CURVE_POINTS),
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
  const ripple = wander(random, 450, random.uniform(15, 60));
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
  for (let index = 0.002 * RATE, envelope = 1; index < response.length; index++, envelope *= decay) {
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

/** Makes the level wander by about `depthDb`, with a bend every `seconds`. */
export function modulate(random: Random, samples: Float32Array, depthDb: number, seconds: number): Float32Array {
  const curve = wander(random, SAMPLE_COUNT, seconds * RATE);
  const v = vectors();
  v.store(samples, v.mul(v.load(samples), v.exp(v.affine(v.load(curve), Math.log(dbToAmplitude(depthDb)), 0))));
  return samples;
}
