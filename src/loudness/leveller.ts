import type { Block } from '../dsp/audio.ts';
import { dbToAmplitude, powerToDb } from '../dsp/decibels.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import { type Stage, sink, smoothingFactor } from '../dsp/stage.ts';
import { PITCH_HOP_SECONDS, type PitchFrame } from '../pitch/track.ts';
import { Limiter } from './limiter.ts';
import { KWeighting } from './meter.ts';
import { LEVELLING_SETTINGS, type LevellingSettings } from './settings.ts';
import { type Turn, TurnFinder } from './turns.ts';

export interface LevellerOptions {
  sampleRate: number;
  /** The loudness that each turn is given (ITU-R BS.1770). */
  loudnessLufs: number;
  /** Sets the gain from the past alone. */
  live: boolean;
  /** Builds a pitch tracker for the same samples, which tells the leveller where the voice is. */
  listen(frames: Stage<PitchFrame>): Stage<Block>;
  settings?: LevellingSettings;
}

/**
 * Gives every turn in one channel the same loudness. The gain is steady within a turn, so the voice keeps its stresses,
 * and only a voice can raise it, so the noise of a pause never does.
 */
export class Leveller implements Stage<Block> {
  readonly latencySamples: number;
  private readonly options: LevellerOptions;
  private readonly settings: LevellingSettings;
  private readonly tracker: Stage<Block>;
  private readonly limiter: Limiter;
  /** In hops. Hop i is the samples from pitch frame i's centre to the next one's. */
  private readonly delay: number;
  private readonly hops: FrameHistory;
  private readonly output: Float32Array;
  private weighting!: KWeighting;
  private finder!: TurnFinder;
  /** The powers of the hops whose pitch frames are still to come. */
  private readonly powers: number[] = [];
  private recentPower = 0;
  private received = 0;
  private sent = 0;
  private sendingHop = -1;
  private gainDb?: number;
  private gainStep = 1;
  private gain = 1;

  constructor(options: LevellerOptions, next: Stage<Block>) {
    const { sampleRate, live, settings = LEVELLING_SETTINGS } = options;
    this.options = options;
    this.settings = settings;
    this.tracker = options.listen(sink((frame) => this.hear(frame)));
    this.limiter = new Limiter(sampleRate, next, settings.limiter);
    this.delay = live ? 0 : Math.round(settings.lookAheadSeconds / PITCH_HOP_SECONDS);
    this.latencySamples = this.limiter.latencySamples + (live ? 0 : this.startOf(this.delay + 1));
    this.output = new Float32Array(Math.ceil(sampleRate * PITCH_HOP_SECONDS) + 1);
    this.hops = new FrameHistory(this.output.length, this.delay + 1);
    this.start();
  }

  push([samples]: Block): void {
    const { hops } = this;
    for (let taken = 0; taken < samples.length; ) {
      if (this.received === this.startOf(hops.count)) hops.add();
      const [start, end] = [this.startOf(hops.count - 1), this.startOf(hops.count)];
      const part = samples.subarray(taken, taken + end - this.received);
      hops.at(hops.count - 1).set(part, this.received - start);
      taken += part.length;
      this.received += part.length;
      if (this.delay === 0) this.sendUpTo(this.received);
      if (this.received === end) this.finishHop(end - start);
    }
  }

  flush(): void {
    this.tracker.flush();
    this.sendUpTo(this.received);
    this.limiter.flush();
  }

  reset(): void {
    this.start();
    this.tracker.reset();
    this.limiter.reset();
  }

  private start(): void {
    this.weighting = new KWeighting(this.options.sampleRate);
    this.finder = new TurnFinder(this.settings);
    this.hops.reset();
    this.powers.length = this.recentPower = this.received = this.sent = 0;
    this.sendingHop = -1;
    this.gainDb = undefined;
  }

  private startOf(hop: number): number {
    return Math.round(hop * PITCH_HOP_SECONDS * this.options.sampleRate);
  }

  /** The tracker is given whole hops, so what is known at each one does not depend on the blocks. */
  private finishHop(length: number): void {
    const samples = this.hops.at(this.hops.count - 1).subarray(0, length);
    const power = this.weighting.energyOf(samples) / length;
    this.powers.push(power);
    this.recentPower =
      power + (this.recentPower - power) * smoothingFactor(this.settings.onset.seconds, PITCH_HOP_SECONDS);
    this.tracker.push([samples]);
    this.sendUpTo(this.startOf(this.hops.count - this.delay));
  }

  private hear({ f0, confidence }: PitchFrame): void {
    const power = this.powers.shift();
    if (power !== undefined) this.finder.add(power, confidence >= this.settings.syllables.minConfidence ? f0 : 0);
  }

  private sendUpTo(end: number): void {
    while (this.sent < end) {
      if (this.sent === this.startOf(this.sendingHop + 1)) this.beginHop(++this.sendingHop);
      const offset = this.sent - this.startOf(this.sendingHop);
      const count = Math.min(end, this.startOf(this.sendingHop + 1)) - this.sent;
      const samples = this.hops.at(this.sendingHop);
      for (let i = 0; i < count; i++) {
        this.gain *= this.gainStep;
        this.output[i] = samples[offset + i] * this.gain;
      }
      this.sent += count;
      this.limiter.push([this.output.subarray(0, count)]);
    }
  }

  /** Within a hop the gain runs evenly in decibels. */
  private beginHop(hop: number): void {
    const { memorySeconds, glideSeconds, onset } = this.settings;
    const aimDb = this.gainDbAt(hop, this.finder.turns());
    const fromDb = this.gainDb ?? aimDb;
    const glidedDb = aimDb + (fromDb - aimDb) * smoothingFactor(glideSeconds, PITCH_HOP_SECONDS);
    const mostDb = this.options.loudnessLufs + onset.headroomDb - powerToDb(this.recentPower);
    this.gainDb = this.options.live ? Math.min(glidedDb, mostDb) : glidedDb;
    this.gain = dbToAmplitude(fromDb);
    this.gainStep = dbToAmplitude((this.gainDb - fromDb) / (this.startOf(hop + 1) - this.startOf(hop)));
    this.finder.forget(hop - Math.round(memorySeconds / PITCH_HOP_SECONDS));
  }

  /** A turn's own gain in and near it, and between two turns the lower of theirs. Before the first, nothing is raised. */
  private gainDbAt(hop: number, turns: Turn[]): number {
    const { maxGainDb, syllables } = this.settings;
    const gainOf = (turn?: Turn) => (turn ? Math.min(maxGainDb, this.options.loudnessLufs - turn.lufs) : 0);
    const before = turns.findLast(({ start }) => start <= hop);
    const after = turns.find(({ start }) => start > hop);
    if (!after) return gainOf(before);
    const [since, until] = [hop - (before?.end ?? -Infinity), after.start - hop];
    if (Math.min(since, until) * PITCH_HOP_SECONDS > syllables.reachSeconds)
      return Math.min(gainOf(before), gainOf(after));
    return gainOf(since < until ? before : after);
  }
}
