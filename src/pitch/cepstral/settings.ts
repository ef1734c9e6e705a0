import { checkChoice } from '../../dsp/choices.ts';
import { type StftLayout, stftLayout } from '../../dsp/stft.ts';
import { PITCH_HOP_SECONDS, type PitchRange } from '../track.ts';

/** The estimators of Gerkmann 2010, 2.4.3 and 2.4.4. `bf-cml` is `mm-cml` on a delay-and-sum beam. */
export type CepstralMethod = 'mm-cml' | 'mm-cmap' | 'bf-cml';

export const PEAK_SEARCHES = ['squared', 'positive', 'smoothed', 'smoothed-sum'] as const;

/**
 * `squared` (eq. 2.50) and `smoothed` (eq. 2.47, summed over the channels) need each channel's cepstrum. `positive`
 * (eq. 2.51) and `smoothed-sum` (the approximation in eq. 2.52) need only their sum, which is much cheaper.
 */
export type PeakSearch = (typeof PEAK_SEARCHES)[number];

export interface CepstralOptions extends PitchRange {
  method: CepstralMethod;
  /** `thesis` does what section 2.4.5 says. Its frame reaches from 78 to 488 Hz, which `fmin` and `fmax` can only narrow. */
  preset?: 'thesis';
  /** Default: `positive`, or `smoothed` with the preset. */
  peakSearch?: PeakSearch;
  /** R, the multiples of the period that count besides the period itself. Default 0. */
  rahmonics?: number;
}

/** All that a `CepstralTracker` needs. */
export interface CepstralSettings extends PitchRange {
  /** The tracker takes the `centred` frames of this layout. */
  layout: StftLayout;
  /** A `reach` that is enough for the resampler in front. */
  resamplerReach: number;
  /** Cepstral coefficients per sample. */
  oversampling: number;
  /** Whether the log spectrum fades out towards its top, where the harmonics are weak and the resampler aliases. */
  taper: boolean;
  /** Whether the cepstrum is rid of its trend and weighted, so that short and long periods compete on equal terms. */
  flatten: boolean;
  peakSearch: PeakSearch;
  rahmonics: number;
  /** The MAP recursion (eq. 2.59): its α, and the deviation of the period from frame to frame. Absent for ML. */
  tracking?: { smoothing: number; deviationSeconds: number };
  /** Whether a pitch is moved to the top of its peak, between the coefficients. */
  interpolate: boolean;
}

const MAX_RAHMONICS = 8;
/** 23 coefficients at 20 kHz. */
const TRACKING_DEVIATION_SECONDS = 0.00115;

/** Fills in the frame and the constants of a cepstral estimator. */
export function cepstralSettings(options: CepstralOptions): CepstralSettings {
  const base = options.preset === 'thesis' ? thesisSettings(options) : defaultSettings(options);
  const { method, peakSearch = base.peakSearch, rahmonics = base.rahmonics } = options;
  checkChoice('peakSearch', PEAK_SEARCHES, peakSearch);
  if (!Number.isInteger(rahmonics) || rahmonics < 0 || rahmonics > MAX_RAHMONICS) {
    throw new RangeError(`Expected rahmonics to be a whole number from 0 to ${MAX_RAHMONICS}, but got ${rahmonics}.`);
  }
  return { ...base, peakSearch, rahmonics, tracking: method === 'mm-cmap' ? base.tracking : undefined };
}

function thesisSettings({ fmin, fmax }: PitchRange): CepstralSettings {
  const sampleRate = 20_000;
  // Eq. 2.39 runs from q_low + 1 to N/2 − 1.
  const lowest = sampleRate / 255;
  const highest = sampleRate / 41;
  if (fmin >= highest || fmax <= lowest) {
    throw new RangeError(
      `The thesis preset covers ${Math.round(lowest)} to ${Math.round(highest)} Hz, but fmin and fmax ask for ${fmin} to ${fmax} Hz; leave the preset out.`,
    );
  }
  return {
    layout: stftLayout({ sampleRate, frameSeconds: 0.0256, hopSeconds: PITCH_HOP_SECONDS, window: 'rectangular' }),
    fmin: Math.max(fmin, lowest),
    fmax: Math.min(fmax, highest),
    resamplerReach: 32,
    oversampling: 1,
    taper: false,
    flatten: false,
    peakSearch: 'smoothed',
    rahmonics: 0,
    tracking: { smoothing: 0.8, deviationSeconds: TRACKING_DEVIATION_SECONDS },
    interpolate: false,
  };
}

/** A band that holds three harmonics of the highest pitch, and a frame that holds three periods of the lowest. */
function defaultSettings({ fmin, fmax }: PitchRange): CepstralSettings {
  const sampleRate = 4000 * 2 ** Math.max(0, Math.ceil(Math.log2(fmax / 650)));
  const frameSeconds = Math.max(0.04, 3 / fmin);
  return {
    layout: stftLayout({ sampleRate, frameSeconds, hopSeconds: PITCH_HOP_SECONDS, window: 'hann' }),
    fmin,
    fmax,
    resamplerReach: 4,
    oversampling: 2,
    taper: true,
    flatten: true,
    peakSearch: 'positive',
    rahmonics: 0,
    tracking: { smoothing: 0.7, deviationSeconds: TRACKING_DEVIATION_SECONDS },
    interpolate: true,
  };
}
