import { aperture, type ComplexVector, type MicrophoneArray, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import type { RealMicrophone } from '../microphone-errors.ts';
import { type FixedBeams, innerProduct, type Look } from './fixed-beams.ts';
import { measureLobes } from './lobes.ts';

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

/** The weights as they act through microphones with errors in gain and phase. */
export function throughMicrophones({ re, im }: ComplexVector, microphones: readonly RealMicrophone[]): ComplexVector {
  const turn = microphones.map(({ gain, phase }) => [gain * Math.cos(phase), -gain * Math.sin(phase)]);
  return {
    re: re.map((_, index) => re[index] * turn[index][0] - im[index] * turn[index][1]),
    im: im.map((_, index) => re[index] * turn[index][1] + im[index] * turn[index][0]),
  };
}

/** Azimuths once round the circle from the look on, close enough to resolve every lobe. */
export function azimuthsFrom(array: MicrophoneArray, { azimuthDeg }: Look, hz: number): number[] {
  const needed = (POINTS.perLobe * 2 * Math.PI * aperture(array) * hz) / SPEED_OF_SOUND;
  const count = Math.min(POINTS.fewest * Math.max(1, Math.ceil(needed / POINTS.fewest)), POINTS.most);
  return Array.from({ length: count }, (_, step) => azimuthDeg + (360 * step) / count);
}

/** `azimuthsDeg` comes from `azimuthsFrom`, and `mirrorDeg` is an azimuth that the geometry confuses with the look. */
export function measureBeam(
  beams: FixedBeams,
  weights: ComplexVector,
  look: Look,
  azimuthsDeg: readonly number[],
  mirrorDeg: number,
): BeamFigures & { ambiguousDeg: number[] } {
  const powers = beams.powersAround(weights, look, azimuthsDeg);
  const gainsDb = powers.map((power) => powerToDb(power / powers[0]));
  const { beamWidthDeg, sideLobeDb, gratingLobes } = measureLobes(gainsDb, mirrorDeg - look.azimuthDeg);
  return {
    directivityDb: powerToDb(powers[0] / beams.diffusePower(weights)),
    whiteNoiseGainDb: powerToDb(powers[0] / innerProduct(weights, weights)[0]),
    beamWidthDeg,
    sideLobeDb,
    ambiguousDeg: gratingLobes.map((step) => (azimuthsDeg[step] + 360) % 360),
  };
}
