import { meanOf } from '../dsp/sums.ts';
import { PITCH_HOP_SECONDS } from '../pitch/track.ts';
import { crossCorrelation, highestPeak } from './correlation.ts';
import { type Excerpt, positionOf } from './excerpt.ts';
import type { VoiceSettings } from './settings.ts';

/** One glottal cycle. */
export interface Pulse {
  time: number;
  /** The root mean square round the pulse. */
  amplitude: number;
}

/** Voiced frames that follow each other. */
export interface VoicedRun {
  firstFrame: number;
  f0: readonly number[];
}

/**
 * The run's pulses by waveform matching (Boersma 2009): each lies where the sound is most like that round its
 * neighbour, which noise disturbs far less than it does a peak. They carry on from `previous` if that is just before
 * the run, and otherwise spread both ways from the peak of its middle cycle.
 */
export function findPulses(
  excerpt: Excerpt,
  { firstFrame, f0 }: VoicedRun,
  previous: Pulse | undefined,
  settings: VoiceSettings['pulses'],
): Pulse[] {
  const { samples, sampleRate, start } = excerpt;
  const hop = PITCH_HOP_SECONDS * sampleRate;
  const origin = positionOf(excerpt, firstFrame * PITCH_HOP_SECONDS);
  const [from, to] = [Math.max(0, origin - hop / 2), Math.min(samples.length, origin + (f0.length - 0.5) * hop)];
  const periodAt = (position: number) =>
    sampleRate / f0[Math.max(0, Math.min(f0.length - 1, Math.round((position - origin) / hop)))];
  const offset = meanOf(samples.subarray(from, to));

  function* follow(position: number, direction: 1 | -1): Generator<number> {
    for (;;) {
      const period = periodAt(position);
      const lag = matchingLag(samples, position, direction * period, settings);
      position += lag || direction * period;
      if (direction > 0 ? position >= to : position < from) return;
      if (lag) yield position;
    }
  }

  const last = previous ? positionOf(excerpt, previous.time) : Number.NEGATIVE_INFINITY;
  const carriesOn = from - last < settings.periodRatio * periodAt(from);
  const middle = (from + to) / 2;
  const anchor = carriesOn ? last : peakNear(samples, middle, periodAt(middle) / 2, offset);
  const earlier = carriesOn ? [] : [...follow(anchor, -1)].reverse().concat(anchor);
  return [...earlier, ...follow(anchor, 1)]
    .filter((position) => position > last)
    .map((position) => ({
      time: start + position / sampleRate,
      amplitude: hannRms(samples, position, settings.amplitudeReach * periodAt(position), offset),
    }));
}

/** How far from a cycle the most similar one lies, near `period` samples on or back. NaN if none is similar. */
function matchingLag(
  samples: Float32Array,
  position: number,
  period: number,
  { periodRatio, minCorrelation }: VoiceSettings['pulses'],
): number {
  const length = Math.round(Math.abs(period));
  const firstLag = Math.floor(Math.min(period / periodRatio, period * periodRatio));
  const lastLag = Math.ceil(Math.max(period / periodRatio, period * periodRatio));
  const first = Math.round(position - length / 2);
  const correlation = crossCorrelation(samples, { first, length, firstLag, lastLag });
  if (!correlation) return Number.NaN;
  const peak = highestPeak(correlation);
  return correlation[Math.round(peak)] > minCorrelation ? firstLag + peak : Number.NaN;
}

function peakNear(samples: Float32Array, position: number, reach: number, offset: number): number {
  const first = Math.max(0, Math.round(position - reach));
  const magnitudes = samples.slice(first, position + reach).map((sample) => Math.abs(sample - offset));
  return first + (highestPeak(magnitudes) || position - first);
}

function hannRms(samples: Float32Array, position: number, reach: number, offset: number): number {
  let energy = 0;
  let weights = 0;
  const last = Math.min(samples.length - 1, position + reach);
  for (let index = Math.max(0, Math.ceil(position - reach)); index <= last; index++) {
    const weight = (1 + Math.cos((Math.PI * (index - position)) / reach)) ** 2;
    energy += weight * (samples[index] - offset) ** 2;
    weights += weight;
  }
  return Math.sqrt(energy / weights);
}
