import { type ArrayDescription, aperture, customArray, type MicrophoneArray } from '../../arrays/index.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import { Random } from '../../src/dsp/random.ts';
import { drawMicrophones, type MicrophoneErrors } from '../microphone-errors.ts';
import { aliasingLimitHz, dimensionsOf, mirrorOf } from './ambiguity.ts';
import {
  azimuthsFrom,
  type BeamFigures,
  designBeam,
  type FixedBeamformer,
  type Look,
  measureBeam,
  powersAround,
  throughMicrophones,
} from './beam.ts';

/** Where a fixed beam looks, and at which frequencies it is judged. */
export interface BeamOptions extends Partial<Look> {
  /** Hertz. */
  frequencies?: readonly number[];
}

/** A beam's gain over azimuth and frequency, at the look's elevation. */
export interface BeamPattern {
  /** Every degree from 0 to 359. */
  azimuthsDeg: number[];
  frequencies: readonly number[];
  /** A row for each frequency, with 0 dB at the look. */
  gainsDb: number[][];
}

/** One beam's figures, each with a value for every frequency. */
export interface BeamMeasures extends BeamFigures<number[]> {
  /** The azimuths of grating lobes within 3 dB of the look. */
  ambiguousDeg: number[][];
  /** The 5th, 50th and 95th percentiles over arrays built with the given errors. */
  percentiles?: Record<5 | 50 | 95, BeamFigures<number[]>>;
}

/** What a geometry can do, whatever the room. */
export interface LayoutMeasures {
  /** The greatest distance between two microphones, in metres. */
  aperture: number;
  /** 1 for a line, which hears the same all round its axis; 2 for a plane, which cannot tell its sides apart; else 3. */
  dimensions: number;
  /** Where grating lobes begin for the worst look: c / 2d for a uniform line, or Infinity if above 20 kHz. */
  aliasingHz: number;
  look: Required<Look>;
  /** The direction that sounds the same as the look at every frequency. It may be the look itself. */
  mirror: Required<Look>;
  frequencies: readonly number[];
  beams: Record<FixedBeamformer, BeamMeasures>;
}

/** Broadside to a line along x. */
const DEFAULT_LOOK_DEG = 90;
const BUILD_COUNT = 101;
const FIGURE_NAMES = ['directivityDb', 'whiteNoiseGainDb', 'beamWidthDeg', 'sideLobeDb'] as const;

/** By default the delay-and-sum beam towards 90°, every 50 Hz up to 8 kHz. */
export function beamPattern(
  description: ArrayDescription,
  options: BeamOptions & { beamformer?: FixedBeamformer } = {},
): BeamPattern {
  const array = customArray(description);
  const { beamformer = 'delay-and-sum', frequencies = Array.from({ length: 160 }, (_, step) => 50 * (step + 1)) } =
    options;
  const look = checkedLook(options, frequencies);
  const azimuthsDeg = Array.from({ length: 360 }, (_, degree) => degree);
  const gainsDb = designBeam(array, beamformer, look, frequencies).map((weights, row) => {
    const [atLook, ...powers] = powersAround(array, weights, frequencies[row], look, [look.azimuthDeg, ...azimuthsDeg]);
    return powers.map((power) => powerToDb(power / atLook));
  });
  return { azimuthsDeg, frequencies, gainsDb };
}

/** By default for beams towards 90°, at the third octaves from 125 Hz to 8 kHz. */
export function measureLayout(
  description: ArrayDescription,
  options: BeamOptions & { microphoneErrors?: MicrophoneErrors } = {},
): LayoutMeasures {
  const array = customArray(description);
  const { microphoneErrors, frequencies = Array.from({ length: 19 }, (_, step) => 125 * 2 ** (step / 3)) } = options;
  const look = checkedLook(options, frequencies);
  const measure = (beamformer: FixedBeamformer) => measureBeams(array, beamformer, look, frequencies, microphoneErrors);
  return {
    aperture: aperture(array),
    dimensions: dimensionsOf(array),
    aliasingHz: aliasingLimitHz(array),
    look,
    mirror: mirrorOf(array, look),
    frequencies,
    beams: { 'delay-and-sum': measure('delay-and-sum'), superdirective: measure('superdirective') },
  };
}

function measureBeams(
  array: MicrophoneArray,
  beamformer: FixedBeamformer,
  look: Required<Look>,
  frequencies: readonly number[],
  errors?: MicrophoneErrors,
): BeamMeasures {
  const weights = designBeam(array, beamformer, look, frequencies);
  const azimuths = frequencies.map((hz) => azimuthsFrom(array, look, hz));
  const mirrorDeg = mirrorOf(array, look).azimuthDeg;
  const designed = frequencies.map((hz, row) => measureBeam(array, weights[row], hz, look, azimuths[row], mirrorDeg));
  const measures = {
    ...eachFigure((name) => designed.map((figures) => figures[name])),
    ambiguousDeg: designed.map(({ ambiguousDeg }) => ambiguousDeg),
  };
  if (!errors) return measures;

  const random = new Random(1);
  const builds = Array.from({ length: BUILD_COUNT }, () => {
    const microphones = drawMicrophones(array.microphones, errors, random);
    const built = { microphones: microphones.map(({ position }) => position) };
    return frequencies.map((hz, row) =>
      measureBeam(built, throughMicrophones(weights[row], microphones), hz, look, azimuths[row], mirrorDeg),
    );
  });
  const percentile = (rank: number) =>
    eachFigure((name) =>
      frequencies.map((_, row) => Float64Array.from(builds, (build) => build[row][name]).sort()[rank]),
    );
  return { ...measures, percentiles: { 5: percentile(5), 50: percentile(50), 95: percentile(95) } };
}

function eachFigure(values: (name: keyof BeamFigures) => number[]): BeamFigures<number[]> {
  return Object.fromEntries(FIGURE_NAMES.map((name) => [name, values(name)])) as Record<keyof BeamFigures, number[]>;
}

function checkedLook({ azimuthDeg = DEFAULT_LOOK_DEG, elevationDeg = 0 }: BeamOptions, frequencies: readonly number[]) {
  const odd = frequencies.find((hz) => !(hz > 0 && hz <= 96_000));
  if (odd !== undefined) throw new RangeError(`frequencies must be above 0 and at most 96000 Hz, but one is ${odd}.`);
  return { azimuthDeg: ((azimuthDeg % 360) + 360) % 360, elevationDeg };
}
