import { resample } from '../dsp/resampler.ts';
import { makeWindow } from '../dsp/windows.ts';
import { vectors } from '../kernels/vectors.ts';
import { checkEquallyLong, findSpeech } from './segments.ts';

const SAMPLE_RATE = 10_000;
const FRAME_LENGTH = 256;
const HOP = 128;
const FFT_SIZE = 512;
const BAND_COUNT = 15;
const LOWEST_BAND_HZ = 150;
const SPEECH_RANGE_DB = 40;
/** 384 ms, over which the envelopes are compared. */
const PATCH_FRAMES = 30;

/**
 * Extended short-time objective intelligibility (Jensen and Taal 2016): about 0 for noise and 1 for the clean speech.
 * It is NaN for less than 0.4 s of speech.
 */
export function estoi(speech: Float32Array, estimate: Float32Array, sampleRate: number): number {
  checkEquallyLong(speech, estimate);
  const { channels } = resample({ sampleRate, channels: [speech, estimate] }, SAMPLE_RATE);
  // The measure's Hann window has no zero at either end.
  const window = makeWindow('hann', FRAME_LENGTH + 1).subarray(1);
  const starts = speechFrameStarts(channels[0], window);
  const envelopes = channels.map((samples) => bandEnvelopes(joinFrames(samples, starts, window), window));

  const patchCount = starts.length - PATCH_FRAMES + 1;
  if (patchCount < 1) return Number.NaN;
  const patches = envelopes.map(() => new Float64Array(PATCH_FRAMES * BAND_COUNT));
  let correlation = 0;
  for (let first = 0; first < patchCount; first++) {
    patches.forEach((patch, signal) => {
      patch.set(envelopes[signal].subarray(first * BAND_COUNT, (first + PATCH_FRAMES) * BAND_COUNT));
      for (let band = 0; band < BAND_COUNT; band++) standardise(patch, band, BAND_COUNT, PATCH_FRAMES);
      for (let frame = 0; frame < PATCH_FRAMES; frame++) standardise(patch, frame * BAND_COUNT, 1, BAND_COUNT);
    });
    for (let index = 0; index < patches[0].length; index++) correlation += patches[0][index] * patches[1][index];
  }
  return correlation / (patchCount * PATCH_FRAMES);
}

function frameStarts(sampleCount: number): number[] {
  return Array.from({ length: Math.floor((sampleCount - FRAME_LENGTH) / HOP) + 1 }, (_, frame) => frame * HOP);
}

function speechFrameStarts(speech: Float32Array, window: Float32Array): number[] {
  const starts = frameStarts(speech.length);
  const energies = Float64Array.from(starts, (start) => {
    const v = vectors();
    const frame = v.mul(v.load(speech.subarray(start, start + FRAME_LENGTH)), v.load(window));
    return v.dot(frame, frame);
  });
  const hasSpeech = findSpeech(energies, SPEECH_RANGE_DB);
  return starts.filter((_, frame) => hasSpeech[frame]);
}

/** The signal with its pauses cut out. */
function joinFrames(samples: Float32Array, starts: number[], window: Float32Array): Float32Array {
  const joined = new Float32Array((starts.length + 1) * HOP);
  starts.forEach((start, frame) => {
    for (let index = 0; index < FRAME_LENGTH; index++) {
      joined[frame * HOP + index] += window[index] * samples[start + index];
    }
  });
  return joined;
}

/** The magnitude in each third of an octave, frame after frame. */
function bandEnvelopes(samples: Float32Array, window: Float32Array): Float64Array {
  const edges = Array.from({ length: BAND_COUNT + 1 }, (_, band) =>
    Math.round((LOWEST_BAND_HZ * 2 ** ((band - 0.5) / 3) * FFT_SIZE) / SAMPLE_RATE),
  );
  const starts = frameStarts(samples.length);
  const envelopes = new Float64Array(starts.length * BAND_COUNT);
  starts.forEach((start, frame) => {
    const v = vectors();
    const windowed = v.mul(v.load(samples.subarray(start, start + FRAME_LENGTH)), v.load(window));
    const power = v.power(v.fft(windowed, FFT_SIZE), FFT_SIZE);
    for (let band = 0; band < BAND_COUNT; band++) {
      envelopes[frame * BAND_COUNT + band] = Math.sqrt(v.sumRange(power, edges[band], edges[band + 1] - edges[band]));
    }
  });
  return envelopes;
}

/** Gives `count` values, `stride` apart, a mean of 0 and a norm of 1. */
function standardise(values: Float64Array, first: number, stride: number, count: number): void {
  const end = first + count * stride;
  let sum = 0;
  for (let index = first; index < end; index += stride) sum += values[index];
  const mean = sum / count;
  let energy = 0;
  for (let index = first; index < end; index += stride) energy += (values[index] - mean) ** 2;
  const scale = energy > 0 ? 1 / Math.sqrt(energy) : 0;
  for (let index = first; index < end; index += stride) values[index] = (values[index] - mean) * scale;
}
