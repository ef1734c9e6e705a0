import { SetNulling, ThresholdNulling } from '../cepstrum/nulling.ts';
import { CepstralSmoother } from '../cepstrum/smoother.ts';
import { SubBandSmoother } from '../cepstrum/sub-band-smoother.ts';
import { checkChoice } from '../dsp/choices.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { MinimumStatistics } from '../noise/minimum-statistics.ts';
import { PresenceBasedTracker } from '../noise/presence-based.ts';
import type { NoiseTracker } from '../noise/tracker.ts';
import { CohenPresence, MalahPresence } from './adaptive-presence.ts';
import { CepstralPresence } from './cepstral-presence.ts';
import type { Estimator } from './estimator.ts';
import { LogSpectralAmplitudeGain, WienerGain } from './gain-rules.ts';
import { GainSmoother } from './gain-smoother.ts';
import { LocalGlobalPresence } from './local-global-presence.ts';
import { Ones, UnchangedGains } from './neutral-stages.ts';
import { SPEECH_SMOOTHING } from './parameters.ts';
import { CepstralSnr, DecisionDirectedSnr } from './prior-snr.ts';
import { ReplacedNoise, ReplacedSnr } from './replacement.ts';

type Factory<Stage> = (layout: StftLayout) => Stage;

/** A stage by name, an object of your own, or a function that makes one for the STFT in use. */
export type Choice<Name extends string, Stage> = Name | Stage | Factory<Stage>;

export const NOISE_TRACKERS = {
  'minimum-statistics': (layout) => new MinimumStatistics(layout),
  'presence-based': (layout) => new PresenceBasedTracker(layout),
  replacement: (layout) => new ReplacedNoise(layout),
} satisfies Record<string, Factory<NoiseTracker>>;

export const SNR_ESTIMATORS = {
  'decision-directed': (layout) => new DecisionDirectedSnr(layout),
  tcs: (layout) => new CepstralSnr(layout, new CepstralSmoother(layout, SPEECH_SMOOTHING)),
  'tcs-2-bands': (layout) => new CepstralSnr(layout, new SubBandSmoother(layout, SPEECH_SMOOTHING, 2)),
  'tcs-4-bands': (layout) => new CepstralSnr(layout, new SubBandSmoother(layout, SPEECH_SMOOTHING, 4)),
  'nulling-set': (layout) => new CepstralSnr(layout, new SetNulling(layout)),
  'nulling-threshold': (layout) => new CepstralSnr(layout, new ThresholdNulling(layout)),
  replacement: (layout) => new ReplacedSnr(layout),
} satisfies Record<string, Factory<Estimator>>;

export const PRESENCE_ESTIMATORS = {
  tcs: (layout) => new CepstralPresence(layout),
  'local-global': (layout) => new LocalGlobalPresence(layout),
  malah: (layout) => new MalahPresence(layout),
  cohen: (layout) => new CohenPresence(layout),
  none: (layout) => new Ones(layout),
} satisfies Record<string, Factory<Estimator>>;

export const GAIN_RULES = {
  wiener: (layout) => new WienerGain(layout),
  lsa: (layout) => new LogSpectralAmplitudeGain(layout),
  none: (layout) => new Ones(layout),
} satisfies Record<string, Factory<Estimator>>;

export const GAIN_SMOOTHERS = {
  tcs: (layout) => new GainSmoother(layout),
  'tcs-linear': (layout) => new GainSmoother(layout, { logarithm: false }),
  none: (layout) => new UnchangedGains(layout),
} satisfies Record<string, Factory<Estimator>>;

/** The entry of a table, or an error that lists the names. */
export function named<Entry>(setting: string, table: Record<string, Entry>, name: string): Entry {
  checkChoice(setting, Object.keys(table), name);
  return table[name];
}

/** Makes the stage that a setting asks for. */
export function makeStage<Stage extends object>(
  setting: string,
  table: Record<string, Factory<Stage>>,
  choice: Choice<string, Stage>,
  layout: StftLayout,
): Stage {
  if (typeof choice === 'string') return named(setting, table, choice)(layout);
  return typeof choice === 'function' ? choice(layout) : choice;
}
