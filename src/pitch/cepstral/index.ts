export {
  type CepstralMethod,
  type CepstralOptions,
  type CepstralSettings,
  cepstralSettings,
  PEAK_SEARCHES,
  type PeakSearch,
} from './settings.ts';
export { CepstralTracker } from './tracker.ts';
