import { stftLayout } from '../dsp/stft.ts';
import { applyGains, type PresenceErrors, periodograms, presenceErrors } from './gains.ts';
import { checkEquallyLong } from './segments.ts';
import { noiseReduction, speechSnr } from './snr.ts';

/** What an enhancer does to the speech and to the noise apart. */
export interface GainScores extends PresenceErrors {
  speechSnrDb: number;
  noiseReductionDb: number;
}

/**
 * Scores any single-channel enhancer from its input and output alone. Its gains are taken to be the ratio of their
 * short-time magnitudes, at most 1, and these also stand in for its speech presence. A beam has no such gains.
 */
export function inferredGainScores(
  speech: Float32Array,
  noisy: Float32Array,
  enhanced: Float32Array,
  sampleRate: number,
): GainScores {
  checkEquallyLong(speech, noisy, enhanced);
  const layout = stftLayout({ sampleRate, frameSeconds: 0.032, hopSeconds: 0.016, window: 'root-hann' });
  const noise = noisy.map((sample, index) => sample - speech[index]);
  const before = periodograms(noisy, layout);
  const gains = periodograms(enhanced, layout).map((after, frame) =>
    after.map((power, bin) => (power < before[frame][bin] ? Math.sqrt(power / before[frame][bin]) : 1)),
  );
  return {
    speechSnrDb: speechSnr(speech, applyGains(speech, layout, gains), sampleRate),
    noiseReductionDb: noiseReduction(speech, noise, applyGains(noise, layout, gains), sampleRate),
    ...presenceErrors(speech, noise, layout, gains),
  };
}
