import type { Random } from '../../src/dsp/random.ts';
import { type Articulation, TICK_SECONDS } from './articulation.ts';
import type { VoiceTraits } from './traits.ts';

/** A man's vocal tract resonates about once in this many hertz. */
const FORMANT_SPACING_HZ = 1000;

/** Passes the source, in place, through the three moving formants and the fixed ones above them. */
export function shapeByTract(
  samples: Float32Array,
  { formants, muffling }: Articulation,
  { formantScale, breathiness }: VoiceTraits,
  sampleRate: number,
): void {
  const tickLength = sampleRate * TICK_SECONDS;
  const fixedCount = Math.round(sampleRate / 2 / (FORMANT_SPACING_HZ * formantScale)) - formants.length;
  const fixedFrom = formants.length * FORMANT_SPACING_HZ * formantScale;
  const fixedHz = (index: number) => fixedFrom + ((index + 0.5) * (sampleRate / 2 - fixedFrom)) / fixedCount;
  const fixed = Array.from({ length: fixedCount }, (_, index) =>
    new Resonator(sampleRate).tune(fixedHz(index), 220 + 170 * index),
  );
  const moving = formants.map(() => new Resonator(sampleRate));
  const cascade = [...fixed, ...moving];

  for (let tick = 0; tick * tickLength < samples.length; tick++) {
    for (let index = 0; index < moving.length; index++) {
      const hz = formants[index][tick];
      moving[index].tune(hz, 50 + 0.03 * hz + 70 * breathiness + 150 * index * muffling[tick]);
    }
    for (let index = tick * tickLength; index < (tick + 1) * tickLength; index++) {
      let value = samples[index];
      for (let stage = 0; stage < cascade.length; stage++) value = cascade[stage].next(value);
      samples[index] = value;
    }
  }
}

/** Adds the hiss of fricatives and bursts, over the whole band. */
export function addFrication(
  samples: Float32Array,
  { frication, fricationHz, loudness }: Articulation,
  sampleRate: number,
  random: Random,
): void {
  const tickLength = sampleRate * TICK_SECONDS;
  const cavity = new Resonator(sampleRate);
  for (let tick = 0; tick < frication.length; tick++) {
    if (frication[tick] < 1e-4) continue;
    const hz = Math.min(fricationHz[tick], 0.42 * sampleRate);
    cavity.tune(hz, 0.4 * hz);
    const swing = (Math.sqrt(3) * frication[tick] * loudness[tick]) / cavity.slopeNoiseGain();
    const end = Math.min(Math.round((tick + 1) * tickLength), samples.length);
    for (let index = Math.round(tick * tickLength); index < end; index++) {
      samples[index] += cavity.nextSlope(random.uniform(-swing, swing));
    }
  }
}

/** Two poles, with a gain of 1 at 0 Hz. */
class Resonator {
  private readonly sampleRate: number;
  private gain = 0.5;
  private lastWeight = 0.5;
  private olderWeight = 0.5;
  private last = 0;
  private older = 0;

  constructor(sampleRate: number) {
    this.sampleRate = sampleRate;
  }

  tune(hz: number, bandwidthHz: number): this {
    const radius = Math.exp((-Math.PI * bandwidthHz) / this.sampleRate);
    this.lastWeight = 2 * radius * Math.cos((2 * Math.PI * hz) / this.sampleRate);
    this.olderWeight = -radius * radius;
    this.gain = 1 - this.lastWeight - this.olderWeight;
    return this;
  }

  next(input: number): number {
    const output = this.gain * input + this.lastWeight * this.last + this.olderWeight * this.older;
    this.older = this.last;
    this.last = output;
    return output;
  }

  /** The output's change over two samples, which makes the resonator a band-pass filter. */
  nextSlope(input: number): number {
    const { older } = this;
    return this.next(input) - older;
  }

  /** The RMS of `nextSlope` for white noise of RMS 1. */
  slopeNoiseGain(): number {
    return this.gain * Math.sqrt(2 / (1 + this.olderWeight));
  }
}
