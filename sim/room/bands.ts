import { type Position, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { decaySeconds } from './decay.ts';
import type { Shoebox } from './images.ts';
import { airAbsorption } from './materials.ts';

export const OCTAVES_HZ = [125, 250, 500, 1000, 2000, 4000, 8000, 16_000];
/** A filter of this length tells the lowest two octaves apart. */
export const BAND_FILTER_SECONDS = 0.03;

/** A box whose walls and air may absorb each octave differently. */
export interface Enclosure {
  size: Position;
  /** For each wall, in the order of `WALLS`, a value for each octave or one for all. */
  absorption: readonly (readonly number[])[];
  /** Left out, the air absorbs nothing. */
  humidityPercent?: number;
  /** By default each octave lasts until it has fallen by 60 dB. */
  responseSeconds?: number;
}

/** The last value holds for the octaves above. */
export function inBand<Value>(values: readonly Value[], band: number): Value {
  return values[Math.min(band, values.length - 1)];
}

/** The octaves up to the first that reaches the highest frequency. */
export function bandCount(sampleRate: number): number {
  return OCTAVES_HZ.filter((hz) => hz < sampleRate).length;
}

/** The room as each octave finds it, or as all do. */
export function bandsOf(
  { size, absorption, humidityPercent, responseSeconds }: Enclosure,
  sampleRate: number,
): Shoebox[] {
  const differing = humidityPercent === undefined ? Math.max(...absorption.map((wall) => wall.length)) : Infinity;
  const crossing = Math.hypot(...size) / SPEED_OF_SOUND;
  return OCTAVES_HZ.slice(0, Math.min(differing, bandCount(sampleRate))).map((hz, band) => {
    const air = humidityPercent === undefined ? 0 : airAbsorption(hz, humidityPercent);
    const box = { size, air, absorption: absorption.map((wall) => inBand(wall, band)) };
    return { ...box, responseSeconds: responseSeconds ?? decaySeconds(box) + 2 * crossing };
  });
}

/** A value for each octave, read at any frequency: it glides from one centre to the next, and holds beyond the ends. */
export function betweenBands(values: readonly number[], hz: number): number {
  const place = Math.max(Math.log2(hz / OCTAVES_HZ[0]), 0);
  const below = Math.floor(place);
  const share = Math.sin((Math.PI / 2) * (place - below)) ** 2;
  return (1 - share) * inBand(values, below) + share * inBand(values, below + 1);
}
