import type { Random } from '../../src/dsp/random.ts';
import { addFiltered, filterDesigner, filterLength } from '../filters.ts';
import { addInto, loop } from '../signals.ts';
import { MAX_SECONDS, syntheticVoice } from '../voice/voice.ts';

export const NOISE_KINDS = ['white', 'pink', 'speech-shaped', 'babble', 'talker'] as const;

/** What a noise sounds like. `talker` is one synthetic voice, and `babble` a crowd of them. */
export type NoiseKind = (typeof NOISE_KINDS)[number];

/** Parts of one recording that lie this far apart count as independent. */
export const INDEPENDENT_SECONDS = 0.25;
export const CROWD_SIZE = 12;
const COLOUR_SECONDS = 0.1;
const LOWEST_HZ = 20;

/** Amplitudes over frequency. Speech is level from 120 to 500 Hz, and falls by 8.4 dB an octave above. */
const COLOURS = {
  pink: (hz: number) => 1 / Math.sqrt(Math.max(hz, LOWEST_HZ)),
  'speech-shaped': (hz: number) => (hz / 120) ** 2 / Math.hypot(1, (hz / 120) ** 2) / (1 + (hz / 500) ** 2) ** 0.7,
};

/** Independent signals of one spectrum, of a kind or out of a recording. Their level is arbitrary. */
export function noiseSources(
  sound: NoiseKind | Float32Array,
  count: number,
  length: number,
  sampleRate: number,
  random: Random,
): Float32Array[] {
  const each = (make: () => Float32Array) => Array.from({ length: count }, make);
  if (sound === 'white') return each(() => random.noise(length));
  if (sound === 'pink' || sound === 'speech-shaped') {
    const taps = colourFilter(COLOURS[sound], sampleRate);
    return each(() => {
      const coloured = new Float32Array(length);
      addFiltered([coloured], [[taps]], [random.noise(length + taps.length)], -taps.length);
      return coloured;
    });
  }
  const seconds = Math.min(Math.max(length / sampleRate, 4 * count * INDEPENDENT_SECONDS), MAX_SECONDS);
  const recording =
    typeof sound === 'string' ? crowd(sound === 'babble' ? CROWD_SIZE : 1, seconds, sampleRate, random) : sound;
  const start = random.uniform();
  return Array.from({ length: count }, (_, index) =>
    loop(recording, Math.floor((start + index / count) * recording.length), length),
  );
}

function colourFilter(amplitude: (hz: number) => number, sampleRate: number): Float32Array {
  const length = filterLength(COLOUR_SECONDS, sampleRate);
  return filterDesigner(length)((bin) => [amplitude((bin * sampleRate) / length), 0]);
}

/** Voices that start at different places, so that the sum has no common pause and can be looped. */
function crowd(size: number, seconds: number, sampleRate: number, random: Random): Float32Array {
  const sum = new Float32Array(Math.round(seconds * sampleRate));
  for (let talker = 0; talker < size; talker++) {
    const { samples } = syntheticVoice({ sampleRate, seconds, seed: random.uniform(0, 2 ** 31) });
    addInto([sum], [loop(samples, Math.floor(random.uniform(0, sum.length)), sum.length)]);
  }
  return sum;
}
