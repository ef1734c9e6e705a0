// The speech model's frames, bands and pitches. The fitting reads the same settings.
import { type StftLayout, stftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import SETTINGS from './settings.json' with { type: 'json' };

export { SETTINGS };

export const BAND_COUNT = SETTINGS.bandEdges.length - 1;
/** The model hears nothing above this. */
export const TOP_HZ = (SETTINGS.bandEdges[BAND_COUNT] - 1) * SETTINGS.binHz;
export const { pitchCount: PITCH_COUNT, stepsPerOctave: STEPS_PER_OCTAVE } = SETTINGS;

/** The frames that the model takes. It counts time in hops, so in frames that are `stretch` times as long it hears lower. */
export function speechLayout(sampleRate: number, stretch = 1): StftLayout {
  const hopSeconds = (2 * Math.round((stretch * SETTINGS.hopSeconds * sampleRate) / 2)) / sampleRate;
  return stftLayout({ sampleRate, frameSeconds: 2 * hopSeconds, hopSeconds, window: 'root-hann' });
}

export const stretchOf = ({ hopSeconds }: StftLayout): number => hopSeconds / SETTINGS.hopSeconds;

/** Samples in the longer frame from which the model reads the pitch. It ends where the short one does. */
export const longFrameLength = ({ hop }: StftLayout): number =>
  2 * Math.round((hop * SETTINGS.longFrameSeconds) / SETTINGS.hopSeconds / 2);

/** The pitch at a step of the model's grid. */
export const stepHz = (step: number): number => SETTINGS.lowestPitchHz * 2 ** (step / STEPS_PER_OCTAVE);

/** The steps of the grid in a ratio of frequencies. */
export const stepsIn = (ratio: number): number => STEPS_PER_OCTAVE * Math.log2(ratio);

const BAND_CENTRES_HZ = SETTINGS.bandEdges
  .slice(1)
  .map((end, band) => ((SETTINGS.bandEdges[band] + end - 1) / 2) * SETTINGS.binHz);

/** Where a frequency lies between the bands' centres, for `interpolate`. */
export function bandPosition(hz: number): number {
  const below = Math.min(
    BAND_COUNT - 2,
    BAND_CENTRES_HZ.findLastIndex((centre) => centre <= hz),
  );
  return below + (hz - BAND_CENTRES_HZ[below]) / (BAND_CENTRES_HZ[below + 1] - BAND_CENTRES_HZ[below]);
}

/** Spreads a value for each band over a layout's bins. All bins above the model's band take its highest value. */
export class BandSpreader {
  private readonly positions: Kept;

  constructor(layout: StftLayout) {
    const binHz = layout.binHz * stretchOf(layout);
    this.positions = new Kept(Array.from({ length: layout.binCount }, (_, bin) => bandPosition(bin * binHz)));
  }

  spread(v: Vectors, bands: Vector): Vector {
    return v.interpolate(bands, v.recall(this.positions));
  }
}

/** 1 on a harmonic, and −1 between two and below the first. */
export const comb = (harmonicNumber: number): number => Math.cos(2 * Math.PI * Math.max(0.5, harmonicNumber));
