import type { CepstralSmoothing } from '../../cepstrum/recursion.js';
import { CepstralSmoother } from '../../cepstrum/smoother.js';
import { timeConstantOf } from '../parameters.js';
import type { PresetDefinition } from '../presets.js';
import { CepstralSnr } from '../prior-snr.js';
import { AudibleFloor } from './audible-floor.js';
import { HarmonicGain } from './harmonic-gain.js';
import { UnvoicedNoise } from './noise.js';

const A0 = 0.3;
const A1 = 0.45;
const A2 = 0.96;
const AP = 0.2;
const Q0 = 2.5;
const Q1 = 19.5;
const BETA = 0.96;
const XIML = -30;
const XIMIN = -25;
const FLOOR_DB = -19;
const PRESENCE = 'none';
const FRAME = 0.032;
const LIVE_HOP = 0.008;
const LIVE_WINDOW = 'hann';
const SMOOTHING: CepstralSmoothing = {
  ranges: [
    { below: Q0 / 16000, timeConstant: timeConstantOf(A0) },
    { below: Q1 / 16000, timeConstant: timeConstantOf(A1) },
    { below: Number.POSITIVE_INFINITY, timeConstant: timeConstantOf(A2) },
  ],
  pitchTimeConstant: timeConstantOf(AP),
  recoveryTimeConstant: timeConstantOf(BETA),
};

/** The default post-filter. `sharesFrames` is whether the spatial stages work in the same STFT, and need a finer one. */
export function tunedEnhancer(sharesFrames: boolean): PresetDefinition {
  return {
    stft: sharesFrames
      ? { frameSeconds: 0.032, hopSeconds: LIVE_HOP, window: LIVE_WINDOW }
      : { frameSeconds: FRAME, hopSeconds: FRAME / 2, window: 'root-hann' },
    settings: {
      noise: (layout) => new UnvoicedNoise(layout),
      priorSnr: (layout) =>
        new CepstralSnr(layout, new CepstralSmoother(layout, SMOOTHING), { minInstantSnrDb: XIML, minSnrDb: XIMIN }),
      presence: PRESENCE,
      gainRule: (layout) => new HarmonicGain(layout),
      gainSmoothing: (layout) => new AudibleFloor(layout),
      floorDb: FLOOR_DB,
    },
  };
}
