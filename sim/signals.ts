import { type Audio, allocateChannels, type Block } from '../src/dsp/audio.ts';
import { resample } from '../src/dsp/resampler.ts';

/** The mean square of all samples of all channels. */
export function meanPower(channels: Block): number {
  let sum = 0;
  for (const samples of channels) {
    for (let index = 0; index < samples.length; index++) sum += samples[index] * samples[index];
  }
  return sum / (channels.length * channels[0].length);
}

export function peak(channels: Block): number {
  let highest = 0;
  for (const samples of channels) {
    for (let index = 0; index < samples.length; index++) highest = Math.max(highest, Math.abs(samples[index]));
  }
  return highest;
}

/** Adds `factor` times each channel of `source` to that of `target`, as far as both reach, and returns `target`. */
export function addInto(target: Block, source: Block, factor = 1): Block {
  target.forEach((sum, channel) => {
    const samples = source[channel];
    for (let index = Math.min(sum.length, samples.length) - 1; index >= 0; index--)
      sum[index] += factor * samples[index];
  });
  return target;
}

/** `length` samples from `start` on, beginning again whenever they run out. */
export function loop(samples: Float32Array, start: number, length: number): Float32Array {
  const looped = new Float32Array(length);
  for (let at = -(start % samples.length); at < length; at += samples.length) {
    looped.set(samples.subarray(Math.max(-at, 0), length - at), Math.max(at, 0));
  }
  return looped;
}

/** Copies that end in zeros, all as long as the longest. */
export function padded(channels: Block): Float32Array[] {
  const copies = allocateChannels(channels.length, Math.max(...channels.map((samples) => samples.length)));
  addInto(copies, channels);
  return copies;
}

/** first + factor × second, as new channels. */
export function combine(first: Block, second: Block, factor: number): Float32Array[] {
  const sum = first.map((samples) => samples.slice());
  addInto(sum, second, factor);
  return sum;
}

/** The loudest channel of a user's recording, at the scene's rate. */
export function loudestChannel({ sampleRate, channels }: Audio, toRate: number, seconds = Infinity): Float32Array {
  const powers = channels.map((samples) => meanPower([samples]));
  const loudest = channels[powers.indexOf(Math.max(...powers))].subarray(0, Math.ceil(seconds * sampleRate));
  return resample({ sampleRate, channels: [loudest] }, toRate).channels[0];
}
