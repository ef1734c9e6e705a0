import { type ComplexVector, type MicrophoneArray, toRadians } from '../../arrays/index.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { wavenumber } from '../complex.ts';
import { transducersOf } from '../device/transducer.ts';
import type { MicrophoneErrors } from '../microphone-errors.ts';
import { FixedBeams, passedPower } from './fixed-beams.ts';

/** The directions from which talkers are expected. */
export interface Looks {
  /** Anticlockwise from the first to the second; by default all round. */
  azimuthRangeDeg?: readonly [number, number];
  /** 0 by default. */
  elevationDeg?: number;
}

/** One figure towards each look. */
export interface OverLooks {
  mean: number;
  worst: number;
  values: number[];
}

/** The superdirective beam from 250 to 4000 Hz, steered to each look in turn, as it is expected with the errors. */
export interface LookSurvey {
  azimuthsDeg: number[];
  /** The mean directivity index. */
  directivityDb: OverLooks;
  /** The directivity index in each third octave. */
  bands: (OverLooks & { hz: number })[];
  /** By how much it lowers a second talker who stands where that is least, 40° or more away. */
  rejectionDb: OverLooks;
}

export const LEAST_SEPARATION_DEG = 40;
const STEP_DEG = 10;
const SPEECH_BAND_HZ = Array.from({ length: 13 }, (_, third) => 250 * 2 ** (third / 3));
const ALL_ROUND_DEG = Array.from({ length: 360 / STEP_DEG }, (_, step) => step * STEP_DEG);
/** A look into a pattern's null would otherwise outweigh all others. */
const LEAST_GAIN_DB = -30;

/** The first azimuth of the range, and the degrees that it spans. */
export function sectorOf({ azimuthRangeDeg: range = [0, 360] }: Looks): { from: number; span: number } {
  if (!(Array.isArray(range) && range.length === 2 && range.every(Number.isFinite))) {
    throw new RangeError(`azimuthRangeDeg must be two numbers such as [30, 150], but is ${JSON.stringify(range)}.`);
  }
  const [from, to] = range;
  return { from, span: to >= from ? Math.min(to - from, 360) : 360 - ((from - to) % 360) };
}

/**
 * Independent errors of variance σ² act as noise of each microphone's own, σ² times as strong as what it receives
 * (Gilbert and Morgan 1955), so no arrays need to be drawn. Most of the time goes to the rejection, which may be left out.
 */
export function surveyLooks(
  array: MicrophoneArray,
  looks: Looks,
  errors: MicrophoneErrors = {},
  withRejection = true,
): LookSurvey {
  const { from, span } = sectorOf(looks);
  const steps = Math.ceil(span / STEP_DEG);
  const length = span === 360 ? steps : steps + 1;
  const azimuthsDeg = Array.from({ length }, (_, step) => from + (span * step) / (steps || 1));
  const rivals = azimuthsDeg.map((own) =>
    [...ALL_ROUND_DEG.keys()].filter(
      (at) => Math.cos(toRadians(ALL_ROUND_DEG[at] - own)) < Math.cos(toRadians(LEAST_SEPARATION_DEG - 0.01)),
    ),
  );
  const leaks = rivals.map((each) => each.map(() => 0));
  const microphones = transducersOf(array);

  const bands: LookSurvey['bands'] = [];
  for (const hz of SPEECH_BAND_HZ) {
    const directivities: number[] = [];
    const beams = new FixedBeams(microphones, hz);
    const towards = (azimuthDeg: number) => beams.steering({ azimuthDeg, elevationDeg: looks.elevationDeg });
    const allRound = ALL_ROUND_DEG.map(towards);
    const variance = errorVariance(errors, hz);
    const expected = (weights: ComplexVector, wave: ComplexVector) =>
      passedPower(weights, wave) + variance * incoherentPower(weights, wave);
    const levels = {
      re: Float64Array.from(beams.diffuse.re, (row, at) => Math.sqrt(row[at])),
      im: new Float64Array(microphones.length),
    };
    azimuthsDeg.forEach((azimuthDeg, look) => {
      const steering = allRound[azimuthDeg / STEP_DEG] ?? towards(azimuthDeg);
      const weights = beams.weights('superdirective', steering);
      const wanted = expected(weights, steering);
      const noise = beams.diffusePower(weights) + variance * incoherentPower(weights, levels);
      directivities.push(floored(wanted / noise));
      if (!withRejection) return;
      rivals[look].forEach((rival, at) => {
        leaks[look][at] += expected(weights, allRound[rival]) / wanted;
      });
    });
    bands.push({ hz, ...summarise(directivities) });
  }
  const rejectionOf = (sums: number[]) => floored(SPEECH_BAND_HZ.length / Math.max(...sums));
  return {
    azimuthsDeg,
    directivityDb: summarise(azimuthsDeg.map((_, look) => meanOf(bands.map(({ values }) => values[look])))),
    bands,
    rejectionDb: summarise(leaks.map(rejectionOf)),
  };
}

function floored(ratio: number): number {
  return Math.max(powerToDb(ratio || 0), LEAST_GAIN_DB);
}

function errorVariance({ gainDb = 0, phaseDeg = 0, position = 0 }: MicrophoneErrors, hz: number): number {
  return ((gainDb * Math.LN10) / 20) ** 2 + toRadians(phaseDeg) ** 2 + (wavenumber(hz) * position) ** 2;
}

/** Σ |w|² |d|² */
function incoherentPower(weights: ComplexVector, wave: ComplexVector): number {
  let power = 0;
  for (let row = 0; row < wave.re.length; row++) {
    power += (weights.re[row] ** 2 + weights.im[row] ** 2) * (wave.re[row] ** 2 + wave.im[row] ** 2);
  }
  return power;
}

function summarise(values: number[]): OverLooks {
  return { mean: meanOf(values), worst: Math.min(...values), values };
}
