import { powerToDb } from '../dsp/decibels.ts';
import { parabolicOffset } from '../dsp/parabola.ts';
import { crossCorrelation, highestPeak } from './correlation.ts';
import { type Excerpt, positionOf } from './excerpt.ts';
import type { VoiceSettings } from './settings.ts';

/** The harmonics-to-noise ratio in decibels (Boersma 1993, eq. 4), or NaN for a frame that is hardly periodic. */
export function harmonicityDb(periodicity: number, { minCorrelation, maxDb }: VoiceSettings['harmonicity']): number {
  return periodicity > minCorrelation ? Math.min(maxDb, powerToDb(periodicity / (1 - periodicity))) : Number.NaN;
}

/** How like a window of the sound is to the one a period later, up to 1. NaN if it does not repeat near that pitch. */
export function periodicity(
  excerpt: Excerpt,
  time: number,
  f0: number,
  windowSeconds: number,
  { periodRatio, reach }: VoiceSettings['harmonicity'],
): number {
  const period = excerpt.sampleRate / f0;
  const length = Math.round(windowSeconds * excerpt.sampleRate);
  const correlation = crossCorrelation(excerpt.samples, {
    first: Math.round(positionOf(excerpt, time) - (length + period) / 2),
    length,
    firstLag: Math.floor(period / periodRatio) - reach,
    lastLag: Math.ceil(period * periodRatio) + reach,
  });
  const peak = correlation ? highestPeak(correlation, reach) : Number.NaN;
  if (!correlation || Number.isNaN(peak)) return Number.NaN;

  // A parabola through whole lags misses enough of the peak's height to cap the ratio near 25 dB.
  const at = (lag: number) => bandLimited(correlation, lag, reach);
  const step = 0.1;
  const height = at(peak + step * parabolicOffset(at(peak - step), at(peak), at(peak + step)));
  // Rounding can carry it past 1 by as much as it can leave it short.
  return height > 1 ? 1 / height : height;
}

/** Reads between samples with a sinc under a Blackman window. */
function bandLimited(values: Float32Array, position: number, reach: number): number {
  const whole = Math.floor(position);
  if (whole === position) return values[whole];
  const sine = Math.sin(Math.PI * (position - whole)) / Math.PI;
  let sum = 0;
  for (let offset = 1 - reach; offset <= reach; offset++) {
    const distance = position - whole - offset;
    const cosine = Math.cos((Math.PI * distance) / reach);
    const weight = 0.34 + cosine * (0.5 + 0.16 * cosine);
    sum += (values[whole + offset] * weight * (offset & 1 ? -sine : sine)) / distance;
  }
  return sum;
}
