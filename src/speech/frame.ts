import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { BAND_COUNT, PITCH_COUNT } from './grid.ts';

/** The places in a frame's `verdict`. */
export const VERDICT = { voiced: 0, glides: 1, leaps: 2, clean: 3, speech: 4 } as const;
export const VERDICT_LENGTH = 5;

/** The share of a frame that is speech. */
export interface SpeechMask {
  /** For each band, the log odds of the share that is speech. */
  readonly maskLogits: Float32Array;
  /** For each band, what a harmonic of the pitch adds to those, and a gap between two takes away. */
  readonly combWeights: Float32Array;
}

export function allocateMask(): SpeechMask {
  return { maskLogits: new Float32Array(BAND_COUNT), combWeights: new Float32Array(BAND_COUNT) };
}

/** One channel's frame, with what the speech model makes of it. */
export interface SpeechFrame extends SpeechMask {
  /** The frame's centre, in seconds. */
  time: number;
  readonly spectrum: Spectra;
  /** The frame without its window. */
  readonly samples: Float32Array;
  /** In digital silence, the model's estimates mean nothing. */
  isSilent: boolean;
  /** For each step of the pitch grid, its log probability if the frame is voiced, but for a constant. */
  readonly pitchLogits: Float32Array;
  /** The log odds that it is voiced, that its pitch glides or leaps, that it is free of noise, and that someone speaks. */
  readonly verdict: Float32Array;
}

export function allocateSpeechFrame(layout: StftLayout): SpeechFrame {
  return {
    time: 0,
    spectrum: allocateSpectra(layout, 1),
    samples: new Float32Array(layout.window.length),
    isSilent: true,
    ...allocateMask(),
    pitchLogits: new Float32Array(PITCH_COUNT),
    verdict: new Float32Array(VERDICT_LENGTH),
  };
}
