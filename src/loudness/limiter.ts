import type { Block } from '../dsp/audio.ts';
import { dbToAmplitude } from '../dsp/decibels.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import { LEVELLING_SETTINGS, type LevellingSettings } from './settings.ts';

const NEGLIGIBLE_CUT = 1e-9;

/** Holds one channel under a ceiling by turning it down ahead of each peak. The output is in time with the input. */
export class Limiter implements Stage<Block> {
  readonly latencySamples: number;
  private readonly next: Stage<Block>;
  private readonly ceiling: number;
  private readonly release: number;
  /** The latest samples, and for each how much it asks to be taken off, from 0 to 1. Both are rings. */
  private readonly samples: Float32Array;
  private readonly cuts: Float64Array;
  private output = new Float32Array(0);
  private count = 0;
  private cut = 0;
  private holdUntil = 0;
  private cutSum = 0;

  constructor(
    sampleRate: number,
    next: Stage<Block>,
    settings: LevellingSettings['limiter'] = LEVELLING_SETTINGS.limiter,
  ) {
    this.next = next;
    this.latencySamples = Math.round(settings.attackSeconds * sampleRate);
    this.ceiling = dbToAmplitude(settings.ceilingDb);
    this.release = smoothingFactor(settings.releaseSeconds, 1 / sampleRate);
    this.samples = new Float32Array(this.latencySamples + 1);
    this.cuts = new Float64Array(this.latencySamples + 1);
  }

  /** A peak's cut is held for the length of the ring, so the ring's mean has reached it when the peak comes out. */
  push([input]: Block): void {
    const { samples, cuts, ceiling, latencySamples } = this;
    if (this.output.length < input.length) this.output = new Float32Array(input.length);
    let written = 0;
    for (let i = 0; i < input.length; i++, this.count++) {
      const magnitude = Math.abs(input[i]);
      if (this.count > this.holdUntil) this.cut = this.cut > NEGLIGIBLE_CUT ? this.cut * this.release : 0;
      if (magnitude > ceiling) {
        const asked = 1 - ceiling / magnitude;
        // A peak that the release would uncover before it comes out is held too.
        if (asked > this.cut * this.release ** latencySamples) this.holdUntil = this.count + latencySamples;
        this.cut = Math.max(this.cut, asked);
      }
      const place = this.count % samples.length;
      this.cutSum += this.cut - cuts[place];
      cuts[place] = this.cut;
      samples[place] = input[i];
      if (this.count < latencySamples) continue;
      this.output[written++] = samples[(place + 1) % samples.length] * (1 - this.cutSum / cuts.length);
    }
    if (written > 0) this.next.push([this.output.subarray(0, written)]);
  }

  flush(): void {
    this.push([new Float32Array(this.latencySamples)]);
    this.next.flush();
  }

  reset(): void {
    this.cuts.fill(0);
    this.count = this.cut = this.holdUntil = this.cutSum = 0;
    this.next.reset();
  }
}
