import { sink } from '../dsp/stage.ts';
import { type Spectra, Stft, stftLayout } from '../dsp/stft.ts';
import { meanOf } from '../dsp/sums.ts';
import { vectors } from '../kernels/vectors.ts';
import { checkEquallyLong, findSpeech, segmentEnergies, segmentLength } from './segments.ts';

/**
 * How many spectral outliers processing has added to noise: the natural logarithm of the factor by which the kurtosis of
 * its spectrum grew. This is the weight of the tails in figure 11 of Gerkmann, Breithaupt and Martin 2008. Any fixed filter
 * gives 0; isolated peaks, heard as musical noise, give more. With the clean `speech`, only its pauses count, so that a
 * noisy recording and its enhanced version may be passed.
 */
export function musicalNoise(
  noise: Float32Array,
  filteredNoise: Float32Array,
  sampleRate: number,
  speech: Float32Array = new Float32Array(noise.length),
): number {
  checkEquallyLong(noise, filteredNoise, speech);
  const hasSpeech = findSpeech(segmentEnergies(speech, sampleRate));
  return Math.log(kurtosis(filteredNoise, sampleRate, hasSpeech) / kurtosis(noise, sampleRate, hasSpeech));
}

/** E|X|⁴ / (E|X|²)² over time, which is 2 for Gaussian noise, averaged over the complex bins. */
function kurtosis(samples: Float32Array, sampleRate: number, hasSpeech: boolean[]): number {
  const layout = stftLayout({ sampleRate, frameSeconds: 0.032, hopSeconds: 0.016, window: 'hann' });
  const power = new Float32Array(layout.binCount);
  const sums = new Float64Array(layout.binCount);
  const squares = new Float64Array(layout.binCount);
  let start = -layout.window.length / 2 - layout.hop;
  let frameCount = 0;
  const accumulate = sink<Spectra>((spectrum) => {
    start += layout.hop;
    const end = start + layout.window.length;
    if (start < 0 || end > samples.length) return;
    const segment = segmentLength(sampleRate);
    if (hasSpeech.slice(Math.floor(start / segment), Math.ceil(end / segment)).includes(true)) return;
    const v = vectors();
    v.store(power, v.power(v.load(spectrum), layout.fftSize));
    for (let bin = 0; bin < power.length; bin++) {
      sums[bin] += power[bin];
      squares[bin] += power[bin] ** 2;
    }
    frameCount++;
  });
  new Stft(layout, 1, 'centred', accumulate).push([samples]);
  const kurtoses = squares.map((square, bin) => (frameCount * square) / sums[bin] ** 2).subarray(1, -1);
  return meanOf(kurtoses);
}
