import { powerToDb } from '../dsp/decibels.ts';
import { meanOf } from '../dsp/sums.ts';
import { checkEquallyLong, findSpeech, segmentEnergies } from './segments.ts';

/** Keeps one perfect or silent segment from making a mean infinite. */
const LIMIT_DB = 100;

/** The mean SNR in decibels over the 10 ms segments within 45 dB of the loudest (Gerkmann 2010, 3.1.2). */
export function segmentalSnr(speech: Float32Array, estimate: Float32Array, sampleRate: number): number {
  checkEquallyLong(speech, estimate);
  const energies = segmentEnergies(speech, sampleRate);
  return meanRatioDb(energies, segmentEnergies(speech, sampleRate, estimate), findSpeech(energies));
}

/** How little the speech is distorted, in decibels: the segmental SNR of the speech alone after the enhancer's gains. */
export function speechSnr(speech: Float32Array, filteredSpeech: Float32Array, sampleRate: number): number {
  return segmentalSnr(speech, filteredSpeech, sampleRate);
}

/** By how many decibels the enhancer's gains lower the noise alone, on average over the segments with speech. */
export function noiseReduction(
  speech: Float32Array,
  noise: Float32Array,
  filteredNoise: Float32Array,
  sampleRate: number,
): number {
  checkEquallyLong(speech, noise, filteredNoise);
  const hasSpeech = findSpeech(segmentEnergies(speech, sampleRate));
  return meanRatioDb(segmentEnergies(noise, sampleRate), segmentEnergies(filteredNoise, sampleRate), hasSpeech);
}

/** The scale-invariant signal-to-distortion ratio in decibels. Neither a gain nor an offset changes it. */
export function siSdr(speech: Float32Array, estimate: Float32Array): number {
  checkEquallyLong(speech, estimate);
  const speechMean = meanOf(speech);
  const estimateMean = meanOf(estimate);
  let speechEnergy = 0;
  let estimateEnergy = 0;
  let product = 0;
  for (let index = 0; index < speech.length; index++) {
    speechEnergy += (speech[index] - speechMean) ** 2;
    estimateEnergy += (estimate[index] - estimateMean) ** 2;
    product += (speech[index] - speechMean) * (estimate[index] - estimateMean);
  }
  const explained = product ** 2 / speechEnergy;
  return explained === 0 ? -LIMIT_DB : ratioDb(explained, Math.max(0, estimateEnergy - explained));
}

function meanRatioDb(above: Float64Array, below: Float64Array, counted: boolean[]): number {
  return meanOf(
    above.map((energy, segment) => ratioDb(energy, below[segment])).filter((_, segment) => counted[segment]),
  );
}

function ratioDb(above: number, below: number): number {
  return above === below ? 0 : Math.max(-LIMIT_DB, Math.min(LIMIT_DB, powerToDb(above / below)));
}
