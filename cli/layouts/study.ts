import type { MicrophoneArray } from '../../arrays/index.ts';
import type { Goal, LayoutMeasures, LayoutScores, MicrophoneErrors } from '../../sim/index.ts';

/** All that `array` finds out. */
export interface Study {
  sceneFile?: string;
  microphoneErrors: MicrophoneErrors;
  /** What the first layout was optimised for, if it was. */
  goal?: Goal;
  layouts: Layout[];
}

export interface Layout {
  array: MicrophoneArray;
  measures: LayoutMeasures;
  scores?: LayoutScores;
}

export const SCORES = [
  {
    name: 'snrGainDb',
    label: 'SNR gain',
    heading: 'SNR gain (dB)',
    unit: ' dB',
    factor: 1,
    decimals: 1,
    isHighBetter: true,
  },
  { name: 'estoi', label: 'ESTOI', heading: 'ESTOI', unit: '', factor: 1, decimals: 2, isHighBetter: true },
  {
    name: 'grossErrorRate',
    label: 'pitch errors',
    heading: 'pitch errors (%)',
    unit: ' points',
    factor: 100,
    decimals: 1,
    isHighBetter: false,
  },
  {
    name: 'directionErrorDeg',
    label: 'direction error',
    heading: 'direction error (°)',
    unit: '°',
    factor: 1,
    decimals: 1,
    isHighBetter: false,
  },
] as const;

export function fixed(value: number, decimals: number): string {
  return Number.isFinite(value) ? (Number(value.toFixed(decimals)) + 0).toFixed(decimals) : '-';
}
