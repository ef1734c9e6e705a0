import { powerToDb } from '../dsp/decibels.ts';
import { meanOf } from '../dsp/sums.ts';
import { PITCH_HOP_SECONDS } from '../pitch/track.ts';
import type { VoiceFrames } from './analysis.ts';
import type { Interval } from './intervals.ts';
import { type Perturbation, perturbation } from './perturbation.ts';
import type { Pulse } from './pulses.ts';
import type { VoiceSettings } from './settings.ts';
import { quantile, slope, sorted, standardDeviation } from './statistics.ts';

const PITCH_STATISTICS = ['Median', 'Mean', 'Sd', 'P5', 'P95', 'Slope'] as const;
type PitchStatistics<Unit extends string> = Record<`f0${(typeof PITCH_STATISTICS)[number]}${Unit}`, number>;

/**
 * What is measured of an interval. A value that cannot be measured is NaN. Pitch is in hertz, or with `St` in semitones
 * above 100 Hz; its slope is per second.
 */
export interface VoiceMeasures extends PitchStatistics<''>, PitchStatistics<'St'>, Perturbation {
  /** From 0 to 1. */
  voicedShare: number;
  /** With full scale taken as 1 Pa. */
  intensityDb: number;
  /** The interval's level over that of the pauses round it. */
  snrDb: number;
  /** The harmonics-to-noise ratio. */
  hnrDb: number;
  /** Cepstral peak prominence. */
  cppDb: number;
  /** The same of smoothed cepstra. */
  cppsDb: number;
  /** The first harmonic's level over the second's. */
  h1h2Db: number;
  /** The formants' medians over the voiced frames. */
  f1: number;
  f2: number;
  f3: number;
  /** The contours at the middles of equal parts of the interval. */
  points: VoicePoint[];
}

/** Pitch and formants at one time. */
export interface VoicePoint {
  time: number;
  f0: number;
  f0St: number;
  f1: number;
  f2: number;
  f3: number;
}

export interface AnalysedVoice {
  frames: VoiceFrames;
  pulses: readonly Pulse[];
  fmin: number;
  settings: VoiceSettings;
}

/** Sums up a channel's frames and pulses over intervals. */
export class IntervalMeasurer {
  private readonly voice: AnalysedVoice;
  /** The power of each stretch of a pause's length, or NaN if it holds voice or digital silence. */
  private readonly pausePowers: number[] = [];

  constructor(voice: AnalysedVoice) {
    this.voice = voice;
    const { f0, power } = voice.frames;
    const length = Math.round(voice.settings.noise.pauseSeconds / PITCH_HOP_SECONDS);
    for (let first = 0; first + length <= f0.length; first += length) {
      const frames = range(first, first + length);
      const isPause = frames.every((frame) => Number.isNaN(f0[frame]) && power[frame] > 0);
      this.pausePowers.push(isPause ? this.powerOf(frames) : Number.NaN);
    }
  }

  measure(interval: Interval, pointCount: number): VoiceMeasures {
    const { frames, pulses, fmin, settings } = this.voice;
    const all = this.framesIn(interval);
    const voiced = all.filter((frame) => frames.f0[frame] > 0);
    const times = voiced.map((frame) => frame * PITCH_HOP_SECONDS);
    const hertz = valuesAt(frames.f0, voiced);
    const power = this.powerOf(all);
    const noise = this.noiseAround(interval);
    const cepstral = this.framesIn(interval, settings.cepstrum.windowSeconds / 2);
    const cycles = pulses.slice(firstPulseFrom(pulses, interval.start), firstPulseFrom(pulses, interval.end));
    const median = (column: number[]) => quantile(sorted(valuesAt(column, voiced)), 0.5);
    return {
      voicedShare: voiced.length / all.length,
      ...pitchStatistics(times, hertz, ''),
      ...pitchStatistics(times, hertz.map(this.toSemitones), 'St'),
      intensityDb: levelDb(power / settings.referencePressure ** 2),
      snrDb: levelDb(power / noise - 1),
      hnrDb: meanOf(valuesAt(frames.hnrDb, this.framesIn(interval, 1 / fmin))),
      ...perturbation(cycles, settings.pulses.periodRatio / fmin, settings.pulses),
      cppDb: meanOf(valuesAt(frames.cppDb, cepstral)),
      cppsDb: meanOf(valuesAt(frames.cppsDb, cepstral)),
      h1h2Db: meanOf(valuesAt(frames.h1h2Db, voiced)),
      f1: median(frames.f1),
      f2: median(frames.f2),
      f3: median(frames.f3),
      points: range(0, pointCount).map((part) =>
        this.pointAt(interval.start + ((part + 0.5) / pointCount) * (interval.end - interval.start)),
      ),
    };
  }

  /** The frames whose windows, which reach this far to each side, lie in the interval. Failing that, its middle one. */
  private framesIn({ start, end }: Interval, reach = 0): number[] {
    // The allowance is for a time that falls on a frame but for rounding.
    const frameFrom = (time: number) => Math.ceil(time / PITCH_HOP_SECONDS - 1e-6);
    const [first, last] = [frameFrom(start + reach), frameFrom(end - reach)];
    const middle = Math.round((start + end) / 2 / PITCH_HOP_SECONDS);
    const [from, to] = first < last ? [first, last] : [middle, middle + 1];
    return range(Math.max(0, from), Math.min(this.voice.frames.f0.length, to));
  }

  /** Without the recording's constant offset. */
  private powerOf(frames: number[]): number {
    const means = valuesAt(this.voice.frames.mean, frames);
    const offset = meanOf(means);
    return meanOf(valuesAt(this.voice.frames.power, frames)) + meanOf(means.map((mean) => (mean - offset) ** 2));
  }

  private noiseAround({ start, end }: Interval): number {
    const { pauseSeconds, reachSeconds, quantile: share } = this.voice.settings.noise;
    const near = this.pausePowers.slice(
      Math.max(0, start - reachSeconds) / pauseSeconds,
      Math.max(0, end + reachSeconds) / pauseSeconds,
    );
    return quantile(sorted(near.filter(Number.isFinite)), share);
  }

  private pointAt(time: number): VoicePoint {
    const { frames } = this.voice;
    const [f0, f1, f2, f3] = [frames.f0, frames.f1, frames.f2, frames.f3].map((column) => interpolate(column, time));
    return { time, f0, f0St: this.toSemitones(f0), f1, f2, f3 };
  }

  private readonly toSemitones = (hertz: number): number => 12 * Math.log2(hertz / this.voice.settings.referenceHz);
}

function pitchStatistics<Unit extends string>(times: number[], values: number[], unit: Unit): PitchStatistics<Unit> {
  const rising = sorted(values);
  const statistics = {
    Median: quantile(rising, 0.5),
    Mean: meanOf(values),
    Sd: standardDeviation(values),
    P5: quantile(rising, 0.05),
    P95: quantile(rising, 0.95),
    Slope: slope(times, values),
  };
  const entries = PITCH_STATISTICS.map((name) => [`f0${name}${unit}`, statistics[name]]);
  return Object.fromEntries(entries) as PitchStatistics<Unit>;
}

/** On the line between two frames or, if only the nearer has a value, that. */
function interpolate(column: readonly number[], time: number): number {
  const place = time / PITCH_HOP_SECONDS;
  const before = column[Math.floor(place)];
  const between = before + (place % 1) * (column[Math.ceil(place)] - before);
  return Number.isNaN(between) ? (column[Math.round(place)] ?? Number.NaN) : between;
}

function firstPulseFrom(pulses: readonly Pulse[], time: number): number {
  let [low, high] = [0, pulses.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (pulses[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function valuesAt(column: readonly number[], frames: number[]): number[] {
  return frames.map((frame) => column[frame]).filter(Number.isFinite);
}

function levelDb(ratio: number): number {
  return ratio > 0 ? powerToDb(ratio) : Number.NaN;
}

function range(first: number, end: number): number[] {
  return Array.from({ length: end - first }, (_, index) => first + index);
}
