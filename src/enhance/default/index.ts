import type { PostFilterSettings } from '../post-filter.ts';
import { AudibleFloor } from './audible-floor.ts';
import { MaskedNoise } from './masked-noise.ts';
import { ModelSnr } from './model-snr.ts';
import { PartialPresence } from './partial-presence.ts';
import { DEFAULT_FILTER_SETTINGS, type DefaultFilterSettings } from './settings.ts';

/** The stages of the default post-filter, which reads the speech model's frames. */
export function defaultPostFilter(changes: Partial<DefaultFilterSettings> = {}): PostFilterSettings {
  const settings = { ...DEFAULT_FILTER_SETTINGS, ...changes };
  return {
    noise: (layout) => new MaskedNoise(layout),
    priorSnr: (layout) => new ModelSnr(layout, settings),
    presence: (layout) => new PartialPresence(layout, settings.presenceShare),
    gainRule: 'wiener',
    gainSmoothing: (layout) => new AudibleFloor(layout, settings),
    floorDb: settings.floorDb,
  };
}
