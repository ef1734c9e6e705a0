import { type StftLayout, stftLayout } from '../../dsp/stft.ts';
import { PITCH_HOP_SECONDS, type PitchRange } from '../track.ts';

/** With 31 steps an octave, the first dozen harmonics all lie within a quarter of a step of the grid. */
export const STEPS_PER_OCTAVE = 31;

/** The tracker hears the band below this. */
export const BAND_HZ = 4000;
/** Above this, the resampler leaves little but aliases. */
export const TOP_HZ = 3700;

export const USUAL_WINDOW_SECONDS = 0.056;
const MIN_PERIODS_PER_WINDOW = 2.8;

/** Pitch frames overlap so much that only every second one is analysed: the key frames. */
export const KEY_HOP_SECONDS = 2 * PITCH_HOP_SECONDS;

/** The window that the robust tracker needs, which lengthens below 50 Hz. */
export function robustFrameSeconds({ fmin }: PitchRange): number {
  return Math.max(USUAL_WINDOW_SECONDS, MIN_PERIODS_PER_WINDOW / fmin);
}

/** The frames that the robust tracker takes. */
export function robustLayout(range: PitchRange, hopSeconds = KEY_HOP_SECONDS): StftLayout {
  const frameSeconds = robustFrameSeconds(range);
  return stftLayout({ sampleRate: 2 * BAND_HZ, frameSeconds, hopSeconds, window: 'hann' });
}

/** The candidate pitches, evenly spaced in octaves from `fmin` up. */
export class PitchGrid {
  readonly range: PitchRange;
  /** The candidates that it takes to reach `fmax`. */
  readonly usedCount: number;
  /** The same, padded to the blocks in which the network works. */
  readonly count: number;

  constructor(range: PitchRange) {
    this.range = range;
    this.usedCount = Math.ceil(this.stepOf(range.fmax)) + 1;
    this.count = 8 * Math.ceil(this.usedCount / 8);
  }

  hzAt(step: number): number {
    return this.range.fmin * Math.exp((Math.LN2 * step) / STEPS_PER_OCTAVE);
  }

  /** The nearest pitch inside the range. */
  limit(hz: number): number {
    return Math.max(this.range.fmin, Math.min(this.range.fmax, hz));
  }

  stepOf(hz: number): number {
    return stepsIn(hz / this.range.fmin);
  }
}

/** The steps of the grid in a ratio of frequencies. */
export function stepsIn(ratio: number): number {
  return STEPS_PER_OCTAVE * Math.log2(ratio);
}
