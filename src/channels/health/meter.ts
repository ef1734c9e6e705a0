import type { Block } from '../../dsp/audio.ts';
import { dbToPower, powerToDb } from '../../dsp/decibels.ts';
import { TINY, type Vectors } from '../../kernels/vectors.ts';

/** Differences are taken over this time, so that roughness means the same at every rate. */
const DIFFERENCE_SECONDS = 1 / 16_000;
/** A copy differs from its original, after scaling, by less than this share of its power. */
const COPY_RESIDUAL = 1e-7;
const COPY_ROUGHNESS_TOLERANCE = 1e-3;
/** A channel's highest peak is forgotten by this factor a cell, so that one click does not hide clipping for ever. */
const CEILING_DECAY = 0.999;
/** A cell whose RMS lies further under the ceiling has no flat tops to speak of, and is not searched for them. */
const MAX_CLIPPED_CREST = 5;
/** Coarsely quantised quiet audio has flat tops too. Clipping is believed only this many steps from zero. */
const MIN_STEPS_TO_CEILING = 300;

/** Measures each channel over one cell, a stretch of about 10 ms. */
export class CellMeter {
  /** Without the offset; −Infinity for a constant channel. */
  readonly levelDb: Float64Array;
  /** The level of the differences between samples, in which high frequencies prevail. */
  readonly trebleDb: Float64Array;
  /** The differences' power over the samples': 2 for white noise, and far less for voiced speech. */
  readonly roughness: Float64Array;
  /** The share of samples in flat tops. */
  readonly clippedShare: Float64Array;
  /** The earlier channel of which each is a scaled copy, or −1. */
  readonly original: Int32Array;
  private readonly ceiling: Float64Array;
  private readonly smallestStep: Float64Array;
  private readonly lag: number;

  constructor(sampleRate: number, channelCount: number) {
    this.levelDb = new Float64Array(channelCount);
    this.trebleDb = new Float64Array(channelCount);
    this.roughness = new Float64Array(channelCount);
    this.clippedShare = new Float64Array(channelCount);
    this.original = new Int32Array(channelCount);
    this.ceiling = new Float64Array(channelCount);
    this.smallestStep = new Float64Array(channelCount);
    this.lag = Math.max(1, Math.round(DIFFERENCE_SECONDS * sampleRate));
    this.reset();
  }

  measure(v: Vectors, cell: Block): void {
    const { length } = cell[0];
    const overlap = length - this.lag;
    for (let channel = 0; channel < cell.length; channel++) {
      const samples = v.load(cell[channel]);
      const offset = v.sum(samples) / length;
      const centred = v.affine(samples, 1, -offset);
      const differences = v.sub(v.slice(samples, this.lag, overlap), samples);
      const treble = v.dot(differences, differences) / overlap;
      const power = treble < TINY ? 0 : v.dot(centred, centred) / length;
      this.levelDb[channel] = powerToDb(power);
      this.trebleDb[channel] = powerToDb(treble);
      this.roughness[channel] = power > 0 ? treble / power : 0;
      this.ceiling[channel] *= CEILING_DECAY;
      const mayClip = power > 0 && (power + offset ** 2) * MAX_CLIPPED_CREST ** 2 > this.ceiling[channel] ** 2;
      this.clippedShare[channel] = mayClip ? this.flatTops(cell[channel], channel, v.maximum(v.abs(samples))) : 0;
      this.original[channel] = power > 0 ? this.findOriginal(v, cell, channel) : -1;
      v.release(samples);
    }
  }

  reset(): void {
    this.ceiling.fill(0);
    this.smallestStep.fill(Number.POSITIVE_INFINITY);
  }

  private flatTops(samples: Float32Array, channel: number, peak: number): number {
    this.ceiling[channel] = Math.max(peak, this.ceiling[channel]);
    if (peak < 0.99 * this.ceiling[channel]) return 0;
    let smallestStep = this.smallestStep[channel];
    let flat = 0;
    for (let index = 1; index < samples.length; index++) {
      const step = Math.abs(samples[index] - samples[index - 1]);
      if (step > 0) smallestStep = Math.min(smallestStep, step);
      else if (Math.abs(samples[index]) > 0.99 * peak) flat++;
    }
    this.smallestStep[channel] = smallestStep;
    return peak > MIN_STEPS_TO_CEILING * smallestStep ? flat / samples.length : 0;
  }

  /** Roughness does not depend on gain or sign, so only channels that agree in it need comparing. */
  private findOriginal(v: Vectors, cell: Block, channel: number): number {
    const roughness = this.roughness[channel];
    for (let earlier = 0; earlier < channel; earlier++) {
      if (Math.abs(this.roughness[earlier] - roughness) > COPY_ROUGHNESS_TOLERANCE * roughness) continue;
      const samples = v.load(cell[channel]);
      const others = v.load(cell[earlier]);
      const residual = v.mix(samples, 1, others, -v.dot(samples, others) / v.dot(others, others));
      const power = dbToPower(this.levelDb[channel]) * cell[channel].length;
      if (v.dot(residual, residual) < COPY_RESIDUAL * power) return earlier;
    }
    return -1;
  }
}
