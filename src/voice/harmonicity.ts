import { powerToDb } from '../dsp/decibels.ts';
import { parabolicOffset } from '../dsp/parabola.ts';
import { crossCorrelation, highestPeak } from './correlation.ts';
import { type Excerpt, positionOf } from './excerpt.ts';
import type { VoiceSettings } from './settings.ts';

/**
 * The harmonics-to-noise ratio in decibels, from how like a window of the sound is to the one a period later
 * (Boersma 1993, eq. 4). NaN where the sound does not repeat near that pitch.
 */
export function harmonicityDb(
  excerpt: Excerpt,
  time: number,
  f0: number,
  windowSeconds: number,
  { periodRatio, reach, maxDb, minCorrelation }: VoiceSettings['harmonicity'],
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
  return height > minCorrelation ? Math.min(maxDb, powerToDb(height / Math.abs(1 - height))) : Number.NaN;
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
