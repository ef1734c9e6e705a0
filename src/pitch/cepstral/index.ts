export {
  type CepstralMethod,
  type CepstralOptions,
  type CepstralSettings,
  cepstralSettings,
  PEAK_SEARCHES,
  type PeakSearch,
} from './settings.js';
export { CepstralTracker } from './tracker.js';
