import { type ArrayDescription, aperture, customArray, type MicrophoneArray } from '../../arrays/index.ts';
import { checkChoice } from '../../src/dsp/choices.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import { checkOptions } from '../../src/dsp/options.ts';
import { Random } from '../../src/dsp/random.ts';
import { transducersOf } from '../device/transducer.ts';
import { checkErrors, drawMicrophones, type MicrophoneErrors } from '../microphone-errors.ts';
import { aliasingLimitHz, dimensionsOf, mirrorOf } from './ambiguity.ts';
import { azimuthsFrom, type BeamFigures, measureBeam, throughMicrophones } from './beam.ts';
import { FIXED_BEAMFORMERS, type FixedBeamformer, FixedBeams, type Look, passedPower } from './fixed-beams.ts';
import { type LookSurvey, type Looks, sectorOf, surveyLooks } from './looks.ts';

/** Where a fixed beam looks, and at which frequencies it is judged. */
export interface BeamOptions extends Partial<Look> {
  /** Hertz. */
  frequencies?: readonly number[];
}

/** What `measureLayout` takes. */
export interface MeasureOptions extends BeamOptions, Looks {
  microphoneErrors?: MicrophoneErrors;
  /** With `false`, the errors count only in `overLooks`, which is a hundred times as quick. */
  percentiles?: boolean;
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
  /** Over all directions of interest, where `beams` are for the one look. */
  overLooks: LookSurvey;
}

/** Broadside to a line along x. */
const DEFAULT_LOOK_DEG = 90;
const BEAM_NAMES = { azimuthDeg: true, elevationDeg: true, frequencies: true } as const;
const BUILD_COUNT = 101;
const FIGURE_NAMES = ['directivityDb', 'whiteNoiseGainDb', 'beamWidthDeg', 'sideLobeDb'] as const;

/** By default the delay-and-sum beam towards 90°, every 50 Hz up to 8 kHz. */
export function beamPattern(
  description: ArrayDescription,
  options: BeamOptions & { beamformer?: FixedBeamformer } = {},
): BeamPattern {
  checkOptions('beamPattern', options, { ...BEAM_NAMES, beamformer: true });
  const array = customArray(description);
  const { beamformer = 'delay-and-sum', frequencies = Array.from({ length: 160 }, (_, step) => 50 * (step + 1)) } =
    options;
  const look = checkedLook(options, frequencies);
  const azimuthsDeg = Array.from({ length: 360 }, (_, degree) => degree);
  checkChoice('beamformer', FIXED_BEAMFORMERS, beamformer);
  const microphones = transducersOf(array);
  const gainsDb = frequencies.map((hz) => {
    const beams = new FixedBeams(microphones, hz);
    const steering = beams.steering(look);
    const weights = beams.weights(beamformer, steering);
    const wanted = passedPower(weights, steering);
    return beams.powersAround(weights, look, azimuthsDeg).map((power) => powerToDb(power / wanted));
  });
  return { azimuthsDeg, frequencies, gainsDb };
}

/** By default for beams towards 90° or the middle of `azimuthRangeDeg`, at the third octaves from 125 Hz to 8 kHz. */
export function measureLayout(description: ArrayDescription, options: MeasureOptions = {}): LayoutMeasures {
  checkOptions('measureLayout', options, {
    ...BEAM_NAMES,
    azimuthRangeDeg: true,
    microphoneErrors: true,
    percentiles: true,
  });
  const array = customArray(description);
  const { microphoneErrors, frequencies = Array.from({ length: 19 }, (_, step) => 125 * 2 ** (step / 3)) } = options;
  if (microphoneErrors) checkErrors(microphoneErrors);
  const { from, span } = sectorOf(options);
  const look = checkedLook(
    { ...options, azimuthDeg: options.azimuthDeg ?? (span < 360 ? from + span / 2 : undefined) },
    frequencies,
  );
  const drawnErrors = options.percentiles === false ? undefined : microphoneErrors;
  const measure = (beamformer: FixedBeamformer) => measureBeams(array, beamformer, look, frequencies, drawnErrors);
  return {
    aperture: aperture(array),
    dimensions: dimensionsOf(array),
    aliasingHz: aliasingLimitHz(array),
    look,
    mirror: mirrorOf(array, look),
    frequencies,
    beams: { 'delay-and-sum': measure('delay-and-sum'), superdirective: measure('superdirective') },
    overLooks: surveyLooks(array, options, microphoneErrors),
  };
}

function measureBeams(
  array: MicrophoneArray,
  beamformer: FixedBeamformer,
  look: Required<Look>,
  frequencies: readonly number[],
  errors?: MicrophoneErrors,
): BeamMeasures {
  const designs = transducersOf(array);
  const beams = frequencies.map((hz) => new FixedBeams(designs, hz));
  const weights = beams.map((each) => each.weights(beamformer, each.steering(look)));
  const azimuths = frequencies.map((hz) => azimuthsFrom(array, look, hz));
  const mirrorDeg = mirrorOf(array, look).azimuthDeg;
  const designed = beams.map((each, row) => measureBeam(each, weights[row], look, azimuths[row], mirrorDeg));
  const measures = {
    ...eachFigure((name) => designed.map((figures) => figures[name])),
    ambiguousDeg: designed.map(({ ambiguousDeg }) => ambiguousDeg),
  };
  if (!errors) return measures;

  const random = new Random(1);
  const builds = Array.from({ length: BUILD_COUNT }, () => {
    const microphones = drawMicrophones(designs, errors, random);
    return frequencies.map((hz, row) =>
      measureBeam(
        new FixedBeams(microphones, hz),
        throughMicrophones(weights[row], microphones),
        look,
        azimuths[row],
        mirrorDeg,
      ),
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
  if (!(Number.isFinite(azimuthDeg) && Math.abs(elevationDeg) <= 90)) {
    throw new RangeError(
      `A look needs an azimuth in degrees and an elevation from -90 to 90, but got ${azimuthDeg} and ${elevationDeg}.`,
    );
  }
  return { azimuthDeg: ((azimuthDeg % 360) + 360) % 360, elevationDeg };
}
