// The tables of Gerkmann (2010) in seconds, so that they hold at every sample rate and hop.

import type { CepstralSmoothing } from '../cepstrum/recursion.ts';

const THESIS_RATE = 16_000;
const THESIS_HOP_SECONDS = 0.016;

/** The time constant in seconds of a smoothing factor that a paper states for a hop, by default the thesis' 16 ms. */
export function timeConstantOf(factor: number, hopSeconds = THESIS_HOP_SECONDS): number {
  return -hopSeconds / Math.log(factor);
}

/** The range that ends with one of the thesis' coefficients. */
function upTo(coefficient: number, factor: number) {
  return { below: (coefficient + 0.5) / THESIS_RATE, timeConstant: timeConstantOf(factor) };
}

/** For a gain function (eq. 3.11, Table 3.1). */
export const GAIN_SMOOTHING: CepstralSmoothing = {
  ranges: [upTo(2, 0), upTo(6, 0.3), upTo(12, 0.5), upTo(19, 0.6), upTo(Number.POSITIVE_INFINITY, 0.97)],
  pitchTimeConstant: timeConstantOf(0.2),
  recoveryTimeConstant: timeConstantOf(0.96),
  voicingThreshold: 0,
};

/** For the speech power behind the a priori SNR (eq. 3.22, Table 3.3). */
export const SPEECH_SMOOTHING: CepstralSmoothing = {
  ranges: [upTo(2, 0.5), upTo(19, 0.7), upTo(Number.POSITIVE_INFINITY, 0.97)],
  pitchTimeConstant: timeConstantOf(0.2),
  recoveryTimeConstant: timeConstantOf(0.96),
};

/** For the a posteriori SNR behind the presence probability (eq. 5.18, Table 5.2). */
export const PRESENCE_SMOOTHING: CepstralSmoothing = {
  ranges: [upTo(2, 0.2), upTo(23, 0.4), upTo(Number.POSITIVE_INFINITY, 0.997)],
  pitchTimeConstant: timeConstantOf(0.5),
  recoveryTimeConstant: timeConstantOf(0.96),
};

/** ξ_min (Table 3.3). */
export const MIN_PRIOR_SNR_DB = -25;
