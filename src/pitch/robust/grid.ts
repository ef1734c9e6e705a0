import type { StftLayout } from '../../dsp/stft.ts';
import { PITCH_COUNT, SETTINGS, stepHz, stepsIn, stretchOf } from '../../speech/grid.ts';
import type { PitchRange } from '../track.ts';

/** A pitch at the very end of the range has some of its probability this many steps beyond it. */
const MARGIN_STEPS = 1.5;

/** How much longer than usual the model's frames must be for it to reach down to `fmin`. */
export function stretchFor({ fmin }: PitchRange): number {
  return Math.max(1, (1.05 * SETTINGS.lowestPitchHz) / fmin);
}

/** The speech model's pitches in a layout, and which of them the user's range holds. */
export class PitchGrid {
  /** 1 for each step inside the range, else 0. */
  readonly isInRange: Float32Array;
  private readonly range: PitchRange;
  private readonly stretch: number;

  constructor(layout: StftLayout, range: PitchRange) {
    this.range = range;
    this.stretch = stretchOf(layout);
    const [lowest, highest] = [range.fmin, range.fmax].map((hz) => Math.max(0, stepsIn(hz / this.hzAt(0))));
    this.isInRange = new Float32Array(PITCH_COUNT).map((_, step) =>
      Number(step >= lowest - MARGIN_STEPS && step <= highest + MARGIN_STEPS),
    );
  }

  hzAt(step: number): number {
    return stepHz(step) / this.stretch;
  }

  /** The nearest pitch inside the range. */
  limit(hz: number): number {
    return Math.max(this.range.fmin, Math.min(this.range.fmax, hz));
  }
}
