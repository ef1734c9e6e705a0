// The summed cepstrum of 8 channels, from samples to coefficients, beside the plain way of computing it with fft.js.
// node bench/cepstrum.ts [FRAMES]
import FFT from 'fft.js';
import { SummedCepstrum } from '../src/cepstrum/summed.ts';
import { Random } from '../src/dsp/random.ts';
import { sink } from '../src/dsp/stage.ts';
import { type Spectra, Stft, splitSpectra, stftLayout } from '../src/dsp/stft.ts';
import { vectors } from '../src/kernels/vectors.ts';
import { startCpuClock } from './support/cpu-time.ts';
import { printTable } from './support/table.ts';

const CHANNEL_COUNT = 8;
const ROUNDS = 5;

const frameCount = Number(process.argv[2] ?? 6000);
const layout = stftLayout({ sampleRate: 16_000, frameSeconds: 0.032, hopSeconds: 0.01, window: 'hann' });
const { fftSize, binCount, hop, window } = layout;
const random = new Random(1);
const channels = Array.from({ length: CHANNEL_COUNT }, () => random.noise(frameCount * hop));

/** Each way returns the last frame's cepstrum, so that they can be compared. */
function withKernels(): Float32Array {
  const summed = new SummedCepstrum(layout);
  const cepstrum = new Float32Array(binCount);
  let views: Spectra[] | undefined;
  const transform = (spectra: Spectra) => {
    const v = vectors();
    views ??= splitSpectra(layout, spectra);
    v.store(cepstrum, summed.of(v, views));
  };
  new Stft(layout, CHANNEL_COUNT, 'covering', sink(transform)).push(channels);
  return cepstrum;
}

/** A transform, a logarithm and an inverse transform for each channel, with no allocation in the loop. */
function withFftJs(): Float64Array {
  const fft = new FFT(fftSize);
  const frame = new Float64Array(fftSize);
  const [spectrum, single] = [new Float64Array(2 * fftSize), new Float64Array(2 * fftSize)];
  const cepstrum = new Float64Array(binCount);
  for (let start = 0; start < frameCount * hop; start += hop) {
    cepstrum.fill(0);
    const first = start + hop - fftSize;
    for (const samples of channels) {
      for (let index = 0; index < fftSize; index++) {
        frame[index] = first + index < 0 ? 0 : window[index] * samples[first + index];
      }
      fft.realTransform(spectrum, frame);
      for (let bin = 0; bin < binCount; bin++) {
        spectrum[2 * bin] = Math.log(spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2);
        spectrum[2 * bin + 1] = 0;
      }
      fft.completeSpectrum(spectrum);
      fft.inverseTransform(single, spectrum);
      for (let index = 0; index < binCount; index++) cepstrum[index] += single[2 * index];
    }
  }
  return cepstrum;
}

function microsecondsPerFrame(work: () => unknown): number {
  const elapsed = startCpuClock();
  work();
  return (1e6 * elapsed()) / frameCount;
}

const [ours, theirs] = [withKernels(), withFftJs()];
const difference = Math.max(...ours.map((value, index) => Math.abs(value - theirs[index])).subarray(1));
const rounds = Array.from({ length: ROUNDS }, () => [withKernels, withFftJs].map(microsecondsPerFrame));
const [fast, plain] = [0, 1].map((way) => Math.min(...rounds.map((round) => round[way])));
printTable(
  ['summed cepstrum, 8 × 512 samples', 'Rahmonic, µs', 'fft.js, µs', 'ratio', 'largest difference'],
  [
    [
      `best of ${ROUNDS}, CPU time`,
      fast.toFixed(1),
      plain.toFixed(1),
      (plain / fast).toFixed(1),
      difference.toExponential(0),
    ],
  ],
);
