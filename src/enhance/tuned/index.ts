import type { CepstralSmoothing } from '../../cepstrum/recursion.js';
import { CepstralSmoother } from '../../cepstrum/smoother.js';
import type { StftOptions } from '../../dsp/stft.js';
import type { PresetDefinition } from '../presets.js';
import { CepstralSnr } from '../prior-snr.js';
import { AudibleFloor } from './audible-floor.js';
import { LearnedGain } from './learned-gain.js';
import { UnvoicedNoise } from './noise.js';
import weights from './weights.json';

/** The ranges of Gerkmann (2010, eq. 3.22), with a level that follows faster and a steadier fine structure. */
const SMOOTHING: CepstralSmoothing = {
  ranges: [
    { below: 0.00015, timeConstant: 0.013 },
    { below: 0.0012, timeConstant: 0.04 },
    { below: Number.POSITIVE_INFINITY, timeConstant: 1 },
  ],
  pitchTimeConstant: 0.01,
  recoveryTimeConstant: 0.4,
};
const FLOOR_DB = -30;

const STFTS = {
  offline: { frameSeconds: 0.064, hopSeconds: 0.032, window: 'root-hann' },
  live: { frameSeconds: 0.032, hopSeconds: 0.016, window: 'root-hann' },
  /** Live with several channels, the spatial stages work in the same frames, and need more of them. */
  spatial: { frameSeconds: 0.032, hopSeconds: 0.008, window: 'hann' },
} satisfies Record<string, Omit<StftOptions, 'sampleRate'>>;

/** The frames that the default post-filter works in. */
export type TunedUse = keyof typeof STFTS;

/** The default post-filter. Its learned gain does the job of a presence stage. */
export function tunedEnhancer(use: TunedUse): PresetDefinition {
  return {
    stft: STFTS[use],
    settings: {
      noise: (layout) => new UnvoicedNoise(layout),
      priorSnr: (layout) => new CepstralSnr(layout, new CepstralSmoother(layout, SMOOTHING)),
      presence: 'none',
      gainRule: (layout) => new LearnedGain(layout, use === 'offline' ? weights.offline : weights.live),
      gainSmoothing: (layout) => new AudibleFloor(layout),
      floorDb: FLOOR_DB,
    },
  };
}
