import { allocateChannels, type Block, type StreamFormat } from '../dsp/audio.ts';
import { type StftLayout, stftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { CELL_SECONDS } from './settings.ts';

/** A cell is constant if it varies by less than this share of its offset's power, which is the rounding of a float. */
const CONSTANT_SHARE = 1e-11;
/** A copy differs from its original, after scaling, by less than this share of its power. */
const COPY_RESIDUAL = 1e-7;
const COPY_SHAPE_TOLERANCE = 1e-3;
/** A channel's highest peak is forgotten by this factor a cell, so that one click does not hide clipping for ever. */
const CEILING_DECAY = 0.999;
/** A cell whose RMS lies further under the ceiling has no flat tops to speak of, and is not searched for them. */
const MAX_CLIPPED_CREST = 5;
/** Coarsely quantised quiet audio has flat tops too. Clipping is believed only this many steps from zero. */
const MIN_STEPS_TO_CEILING = 300;

/** Measures each channel over one cell. */
export class CellMeter {
  readonly layout: StftLayout;
  readonly mean: Float64Array;
  /** Without the mean; 0 for a constant channel. */
  readonly power: Float64Array;
  /** The share of samples in flat tops. */
  readonly clippedShare: Float64Array;
  /** Each channel's power in each band. */
  readonly bands: Float32Array[];
  readonly binCounts: number[];
  /** The earlier channel of which each is a scaled copy, or −1. */
  readonly original: Int32Array;
  private readonly edges: Float32Array;
  private readonly ceiling: Float64Array;
  private readonly smallestStep: Float64Array;

  constructor({ sampleRate, channelCount }: StreamFormat, bandEdgesHz: readonly number[] = []) {
    this.layout = stftLayout({ sampleRate, frameSeconds: CELL_SECONDS, hopSeconds: CELL_SECONDS, window: 'hann' });
    const { binHz, binCount } = this.layout;
    this.edges = Float32Array.from(bandEdgesHz, (hz) => Math.min(binCount, Math.round(hz / binHz)));
    this.binCounts = Array.from(this.edges.subarray(1), (edge, band) => edge - this.edges[band]);
    this.bands = allocateChannels(channelCount, this.binCounts.length);
    this.mean = new Float64Array(channelCount);
    this.power = new Float64Array(channelCount);
    this.clippedShare = new Float64Array(channelCount);
    this.original = new Int32Array(channelCount);
    this.ceiling = new Float64Array(channelCount);
    this.smallestStep = new Float64Array(channelCount);
    this.reset();
  }

  /** Sets `mean` and `power`. */
  measureLevels(v: Vectors, cell: Block): void {
    const { length } = cell[0];
    for (let channel = 0; channel < cell.length; channel++) {
      const samples = v.load(cell[channel]);
      const mean = v.sum(samples) / length;
      const centred = v.affine(samples, 1, -mean);
      const power = v.dot(centred, centred) / length;
      this.mean[channel] = mean;
      this.power[channel] = power > TINY + CONSTANT_SHARE * mean ** 2 ? power : 0;
      v.release(samples);
    }
  }

  /** Sets `clippedShare`, after the levels. */
  measureClipping(v: Vectors, cell: Block): void {
    for (let channel = 0; channel < cell.length; channel++) {
      const power = this.power[channel];
      this.ceiling[channel] *= CEILING_DECAY;
      const mayClip =
        power > 0 && (power + this.mean[channel] ** 2) * MAX_CLIPPED_CREST ** 2 > this.ceiling[channel] ** 2;
      this.clippedShare[channel] = mayClip ? this.flatTops(v, cell[channel], channel) : 0;
    }
  }

  /** Sets `bands` and `original`, after the levels. */
  measureSpectra(v: Vectors, cell: Block): void {
    const edges = v.load(this.edges);
    for (let channel = 0; channel < cell.length; channel++) {
      this.original[channel] = -1;
      if (this.power[channel] === 0) continue;
      const mark = v.allocate(0);
      const powers = v.power(this.spectrumOf(v, cell, channel), this.layout.fftSize);
      v.store(this.bands[channel], v.affine(v.sumsBetween(powers, edges), 1, TINY));
      this.original[channel] = this.findOriginal(v, cell, channel);
      v.release(mark);
    }
  }

  /** A channel's spectrum without its mean, after the levels. */
  spectrumOf(v: Vectors, cell: Block, channel: number): Vector {
    const { window, fftSize } = this.layout;
    const centred = v.affine(v.load(cell[channel]), 1, -this.mean[channel]);
    return v.fft(v.mul(v.slice(centred, 0, window.length), v.load(window)), fftSize);
  }

  reset(): void {
    this.ceiling.fill(0);
    this.smallestStep.fill(Number.POSITIVE_INFINITY);
  }

  private flatTops(v: Vectors, samples: Float32Array, channel: number): number {
    const peak = v.maximum(v.abs(v.load(samples)));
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

  /** A spectrum's shape does not depend on gain or sign, so only channels that agree in it need comparing. */
  private findOriginal(v: Vectors, cell: Block, channel: number): number {
    const { bands, power } = this;
    const shape = bands[channel][0] / power[channel];
    for (let earlier = 0; earlier < channel; earlier++) {
      if (!(Math.abs(bands[earlier][0] / power[earlier] - shape) < COPY_SHAPE_TOLERANCE * shape)) continue;
      const samples = v.load(cell[channel]);
      const others = v.load(cell[earlier]);
      const residual = v.mix(samples, 1, others, -v.dot(samples, others) / v.dot(others, others));
      if (v.dot(residual, residual) < COPY_RESIDUAL * power[channel] * cell[channel].length) return earlier;
    }
    return -1;
  }
}
