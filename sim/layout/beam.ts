import {
  aperture,
  arrivalDelays,
  type ComplexVector,
  type Direction,
  diffuseCoherence,
  type MicrophoneArray,
  SPEED_OF_SOUND,
  steeringVector,
  toRadians,
} from '../../arrays/index.ts';
import { superdirectiveWeights } from '../../src/beam/superdirective.ts';
import { checkChoice } from '../../src/dsp/choices.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import type { RealMicrophone } from '../microphone-errors.ts';
import { measureLobes } from './lobes.ts';

export const FIXED_BEAMFORMERS = ['delay-and-sum', 'superdirective'] as const;

/** A beam that depends on the geometry alone. The superdirective one is the enhancer's, with its floor on white-noise gain. */
export type FixedBeamformer = (typeof FIXED_BEAMFORMERS)[number];

/** Where a beam points, in the far field. */
export type Look = Omit<Direction, 'distance'>;

/** How good a beam is at one frequency. */
export interface BeamFigures<Value = number> {
  /** The gain in SNR against spherically diffuse noise. */
  directivityDb: Value;
  /** The gain in SNR against the microphones' own noise. */
  whiteNoiseGainDb: Value;
  /** Between the −3 dB points in azimuth; 360 where the beam never falls that far. */
  beamWidthDeg: Value;
  /** The highest lobe in azimuth besides the main one and its mirror image; −Infinity where there is none. */
  sideLobeDb: Value;
}

/** Points of a pattern within the narrowest lobe that the aperture can make, and the limits of their total. */
const POINTS = { perLobe: 8, fewest: 180, most: 2880 };

/** The weights w of the output wᴴx, for each frequency. */
export function designBeam(
  array: MicrophoneArray,
  beamformer: FixedBeamformer,
  look: Look,
  frequencies: readonly number[],
): ComplexVector[] {
  checkChoice('beamformer', FIXED_BEAMFORMERS, beamformer);
  if (beamformer === 'superdirective') return superdirectiveWeights(array, arrivalDelays(array, look), frequencies);
  return frequencies.map((hz) => steeringVector(array, look, hz));
}

/** The weights as they act through microphones with errors in gain and phase. */
export function throughMicrophones({ re, im }: ComplexVector, microphones: readonly RealMicrophone[]): ComplexVector {
  const turn = microphones.map(({ gain, phase }) => [gain * Math.cos(phase), -gain * Math.sin(phase)]);
  return {
    re: re.map((_, index) => re[index] * turn[index][0] - im[index] * turn[index][1]),
    im: im.map((_, index) => re[index] * turn[index][1] + im[index] * turn[index][0]),
  };
}

/** |wᴴd|² for plane waves from these azimuths, at the look's elevation. */
export function powersAround(
  { microphones }: MicrophoneArray,
  { re, im }: ComplexVector,
  hz: number,
  { elevationDeg = 0 }: Look,
  azimuthsDeg: readonly number[],
): number[] {
  const wavenumber = (2 * Math.PI * hz) / SPEED_OF_SOUND;
  const across = wavenumber * Math.cos(toRadians(elevationDeg));
  const up = wavenumber * Math.sin(toRadians(elevationDeg));
  return azimuthsDeg.map((azimuthDeg) => {
    const x = across * Math.cos(toRadians(azimuthDeg));
    const y = across * Math.sin(toRadians(azimuthDeg));
    let sumRe = 0;
    let sumIm = 0;
    for (let index = 0; index < microphones.length; index++) {
      const phase = x * microphones[index][0] + y * microphones[index][1] + up * microphones[index][2];
      const cos = Math.cos(phase);
      const sin = Math.sin(phase);
      sumRe += re[index] * cos + im[index] * sin;
      sumIm += re[index] * sin - im[index] * cos;
    }
    return sumRe ** 2 + sumIm ** 2;
  });
}

/** Azimuths once round the circle from the look on, close enough to resolve every lobe. */
export function azimuthsFrom(array: MicrophoneArray, { azimuthDeg }: Look, hz: number): number[] {
  const needed = (POINTS.perLobe * 2 * Math.PI * aperture(array) * hz) / SPEED_OF_SOUND;
  const count = Math.min(POINTS.fewest * Math.max(1, Math.ceil(needed / POINTS.fewest)), POINTS.most);
  return Array.from({ length: count }, (_, step) => azimuthDeg + (360 * step) / count);
}

/** `azimuthsDeg` comes from `azimuthsFrom`, and `mirrorDeg` is an azimuth that the geometry confuses with the look. */
export function measureBeam(
  array: MicrophoneArray,
  weights: ComplexVector,
  hz: number,
  look: Look,
  azimuthsDeg: readonly number[],
  mirrorDeg = look.azimuthDeg,
): BeamFigures & { ambiguousDeg: number[] } {
  const { re, im } = weights;
  const powers = powersAround(array, weights, hz, look, azimuthsDeg);
  let diffusePower = 0;
  let whitePower = 0;
  diffuseCoherence(array, hz).forEach((row, i) => {
    whitePower += re[i] ** 2 + im[i] ** 2;
    for (let j = 0; j < row.length; j++) diffusePower += row[j] * (re[i] * re[j] + im[i] * im[j]);
  });
  const gainsDb = powers.map((power) => powerToDb(power / powers[0]));
  const { beamWidthDeg, sideLobeDb, gratingLobes } = measureLobes(gainsDb, mirrorDeg - look.azimuthDeg);
  return {
    directivityDb: powerToDb(powers[0] / diffusePower),
    whiteNoiseGainDb: powerToDb(powers[0] / whitePower),
    beamWidthDeg,
    sideLobeDb,
    ambiguousDeg: gratingLobes.map((step) => (azimuthsDeg[step] + 360) % 360),
  };
}
