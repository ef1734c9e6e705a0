import type { StftOptions } from '../dsp/stft.ts';
import { named } from './choices.ts';
import { timeConstantOf } from './parameters.ts';
import type { PostFilterSettings } from './post-filter.ts';
import { DecisionDirectedSnr } from './prior-snr.ts';

/** A published enhancer: the STFT that it asks for, and its stages. */
export interface PresetDefinition {
  stft: Omit<StftOptions, 'sampleRate'>;
  settings: PostFilterSettings;
}

const FRAME = { frameSeconds: 0.032, window: 'hann', synthesisWindow: 'rectangular' } as const;

/** Gerkmann (2010): half-overlapping Hann frames, minimum statistics, and a Wiener gain of at least −17 dB. */
function thesis(settings: PostFilterSettings): PresetDefinition {
  return {
    stft: { ...FRAME, hopSeconds: 0.016 },
    settings: { noise: 'minimum-statistics', presence: 'none', gainRule: 'wiener', floorDb: -17, ...settings },
  };
}

/** Gerkmann, Breithaupt and Martin (2008, section VI): presence times an LSA gain, at least −25 dB. */
function paper(presence: PostFilterSettings['presence']): PresetDefinition {
  return {
    stft: { ...FRAME, hopSeconds: 0.008 },
    settings: {
      noise: 'minimum-statistics',
      priorSnr: decisionDirected(0.96, 0.008),
      presence,
      gainRule: 'lsa',
      floorDb: -25,
    },
  };
}

function decisionDirected(factor: number, hopSeconds?: number): PostFilterSettings['priorSnr'] {
  return (layout) => new DecisionDirectedSnr(layout, { timeConstant: timeConstantOf(factor, hopSeconds) });
}

const PRESETS = {
  'decision-directed': thesis({ priorSnr: decisionDirected(0.98) }),
  'tcs-gain': thesis({ priorSnr: decisionDirected(0.94), gainSmoothing: 'tcs' }),
  'tcs-gain-linear': thesis({ priorSnr: decisionDirected(0.94), gainSmoothing: 'tcs-linear' }),
  'tcs-snr': thesis({ priorSnr: 'tcs' }),
  'tcs-snr-2-bands': thesis({ priorSnr: 'tcs-2-bands' }),
  'tcs-snr-4-bands': thesis({ priorSnr: 'tcs-4-bands' }),
  'nulling-set': thesis({ priorSnr: 'nulling-set' }),
  'nulling-threshold': thesis({ priorSnr: 'nulling-threshold' }),
  replacement: thesis({ noise: 'replacement', priorSnr: 'replacement' }),
  'spp-tcs': thesis({
    priorSnr: 'decision-directed',
    presence: 'tcs',
    gainRule: 'none',
    floorDb: Number.NEGATIVE_INFINITY,
  }),
  'spp-local-global': paper('local-global'),
  'spp-malah': paper('malah'),
  'spp-cohen': paper('cohen'),
  'tcs-snr-spp': thesis({ priorSnr: 'tcs', presence: 'tcs' }),
};

/** The name of one of the papers' enhancers. */
export type EnhancerPreset = keyof typeof PRESETS;

/** Every preset's name. */
export const ENHANCER_PRESETS = Object.keys(PRESETS) as readonly EnhancerPreset[];

/** A preset's STFT and stages. */
export function enhancerPreset(name: EnhancerPreset): PresetDefinition {
  return named('preset', PRESETS, name);
}
