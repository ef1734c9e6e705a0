import { SampleQueue } from '../dsp/sample-queue.ts';
import { vectors } from '../kernels/vectors.ts';
import { PITCH_HOP_SECONDS } from '../pitch/track.ts';
import { CepstralPeak } from './cepstral-peak.ts';
import { type Excerpt, positionOf } from './excerpt.ts';
import { Formants } from './formants.ts';
import { harmonicityDb, periodicity } from './harmonicity.ts';
import { harmonicDifferenceDb } from './harmonics.ts';
import type { Interval } from './intervals.ts';
import { findPulses, type Pulse } from './pulses.ts';
import type { VoiceSettings } from './settings.ts';

const COLUMNS = ['f0', 'mean', 'power', 'hnrDb', 'h1h2Db', 'cppDb', 'cppsDb', 'f1', 'f2', 'f3'] as const;

/** A value for each pitch frame, or NaN. `mean` and `power`, which is taken about it, are those of its 10 ms. */
export type VoiceFrames = Record<(typeof COLUMNS)[number], number[]>;

export interface AnalysisOptions {
  sampleRate: number;
  /** The lowest pitch, whose period is the window of the harmonics-to-noise ratio. */
  fmin: number;
  /** Frames elsewhere get only their pitch, level and pulses. */
  intervals: readonly Interval[];
  settings: VoiceSettings;
}

/** The sound is analysed in excerpts of at most this many frames, with a margin that holds any window. */
const EXCERPT_FRAMES = 1000;
const MARGIN_SECONDS = 0.15;

/** Measures one channel frame by frame as its pitch arrives, and lets go of the samples that it is done with. */
export class VoiceAnalysis {
  readonly frames = Object.fromEntries(COLUMNS.map((name) => [name, [] as number[]])) as VoiceFrames;
  readonly pulses: Pulse[] = [];
  private readonly options: AnalysisOptions;
  private readonly cepstralPeak: CepstralPeak;
  private readonly formants: Formants;
  private readonly sound: SampleQueue;

  constructor(options: AnalysisOptions) {
    this.options = options;
    this.cepstralPeak = new CepstralPeak(options.sampleRate, options.settings);
    this.formants = new Formants(options.sampleRate, options.settings);
    this.sound = new SampleQueue(1, options.sampleRate);
  }

  /** The samples must come before their pitch. */
  addSamples(samples: Float32Array): void {
    this.sound.add([samples]);
  }

  /** The next frame's pitch, with 0 for unvoiced. */
  addPitch(f0: number): void {
    const { frames } = this;
    frames.f0.push(f0 || Number.NaN);
    const done = frames.power.length;
    if (frames.f0.length < done + EXCERPT_FRAMES + MARGIN_SECONDS / PITCH_HOP_SECONDS + 1) return;
    // Pulses are found best in a voiced run that is whole.
    const pause = frames.f0.slice(done, done + EXCERPT_FRAMES).findLastIndex(Number.isNaN);
    this.analyse(done, done + (pause > EXCERPT_FRAMES / 2 ? pause : EXCERPT_FRAMES));
  }

  flush(): void {
    this.analyse(this.frames.power.length, this.frames.f0.length);
  }

  reset(): void {
    for (const column of [...Object.values(this.frames), this.pulses]) column.length = 0;
    this.sound.reset();
  }

  private analyse(first: number, end: number): void {
    const { sound } = this;
    const { sampleRate } = this.options;
    const sampleAt = (margin: number) => Math.round((end * PITCH_HOP_SECONDS + margin) * sampleRate);
    const samples = new Float32Array(Math.min(sound.end, sampleAt(MARGIN_SECONDS)) - sound.start);
    const v = vectors();
    v.store(samples, sound.load(v, 0, sound.start, samples.length));
    const excerpt = { samples, sampleRate, start: sound.start / sampleRate };
    this.measureFrames(excerpt, first, end);
    this.addPulses(excerpt, first, end);
    sound.discard(sampleAt(-MARGIN_SECONDS));
  }

  private measureFrames(excerpt: Excerpt, first: number, end: number): void {
    const { frames, cepstralPeak, formants } = this;
    const { fmin, settings } = this.options;
    const { harmonicity, harmonicPeriods } = settings;
    const isWanted = this.wantedFrames(first, end);
    const bands = isWanted.includes(1) ? [cepstralPeak.band.of(excerpt), formants.band.of(excerpt)] : [];
    for (let frame = first; frame < end; frame++) {
      const time = frame * PITCH_HOP_SECONDS;
      const f0 = frames.f0[frame];
      const values: Partial<Record<keyof VoiceFrames, number>> = levelAt(excerpt, time);
      if (isWanted[frame - first]) Object.assign(values, cepstralPeak.measure(bands[0], time));
      if (isWanted[frame - first] && f0 > 0) {
        values.hnrDb = harmonicityDb(periodicity(excerpt, time, f0, 1 / fmin, harmonicity), harmonicity);
        values.h1h2Db = harmonicDifferenceDb(excerpt, time, f0, harmonicPeriods);
        [values.f1, values.f2, values.f3] = formants.measure(bands[1], time);
      }
      for (const name of COLUMNS) if (name !== 'f0') frames[name].push(values[name] ?? Number.NaN);
    }
  }

  /** 1 for each frame in an interval or next to one. */
  private wantedFrames(first: number, end: number): Uint8Array {
    const isWanted = new Uint8Array(end - first);
    for (const interval of this.options.intervals) {
      const from = Math.floor(interval.start / PITCH_HOP_SECONDS) - first;
      const to = Math.ceil(interval.end / PITCH_HOP_SECONDS) + 1 - first;
      if (to > 0) isWanted.fill(1, Math.max(0, from), to);
    }
    return isWanted;
  }

  private addPulses(excerpt: Excerpt, first: number, end: number): void {
    const { f0 } = this.frames;
    for (let frame = first; frame < end; frame++) {
      const firstFrame = frame;
      while (frame < end && f0[frame] > 0) frame++;
      if (frame === firstFrame) continue;
      const run = { firstFrame, f0: f0.slice(firstFrame, frame) };
      this.pulses.push(...findPulses(excerpt, run, this.pulses.at(-1), this.options.settings.pulses));
    }
  }
}

function levelAt(excerpt: Excerpt, time: number): { mean: number; power: number } {
  const edge = (side: number) => Math.max(0, Math.round(positionOf(excerpt, time + side * PITCH_HOP_SECONDS)));
  const samples = excerpt.samples.subarray(edge(-0.5), edge(0.5));
  const v = vectors();
  const sound = v.load(samples);
  const mean = v.sum(sound) / samples.length;
  const centred = v.affine(sound, 1, -mean);
  return { mean, power: v.dot(centred, centred) / samples.length };
}
