import type { StftOptions } from '../../dsp/stft.ts';
import type { PresetDefinition } from '../presets.ts';
import { AudibleFloor } from './audible-floor.ts';
import { LearnedSnr } from './learned-snr.ts';
import { UnvoicedNoise } from './noise.ts';
import weights from './weights.json' with { type: 'json' };

const FLOOR_DB = -30;

const STFTS = {
  offline: { frameSeconds: 0.064, hopSeconds: 0.032, window: 'root-hann' },
  live: { frameSeconds: 0.032, hopSeconds: 0.016, window: 'root-hann' },
  /** Live with several channels, the spatial stages work in the same frames, and need more of them. */
  spatial: { frameSeconds: 0.032, hopSeconds: 0.008, window: 'hann' },
} satisfies Record<string, Omit<StftOptions, 'sampleRate'>>;

/** The frames that the default post-filter works in. */
export type TunedUse = keyof typeof STFTS;

/** The default post-filter. Its learned SNR does the job of a presence stage. */
export function tunedEnhancer(use: TunedUse): PresetDefinition {
  return {
    stft: STFTS[use],
    settings: {
      noise: (layout) => new UnvoicedNoise(layout),
      priorSnr: (layout) => new LearnedSnr(layout, use === 'offline' ? weights.offline : weights.live),
      presence: 'none',
      gainRule: 'wiener',
      gainSmoothing: (layout) => new AudibleFloor(layout),
      floorDb: FLOOR_DB,
    },
  };
}
