import { allocateChannels } from '../dsp/audio.ts';
import { bandMask, peakLag, phaseCorrelation } from '../dsp/phase-transform.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { DelaySource } from './delays.ts';

/** About a metre of path. */
const MAX_DELAY_SECONDS = 0.003;
const CORRELATION_SECONDS = 1;
const BACKGROUND_SECONDS = 2;
/** A bin counts fully from 1 above this many times its usual power, and with the least weight below it. */
const PROMINENCE = 2;
const LEAST_WEIGHT = 0.02;

/** DelaySource that needs no geometry: each channel's GCC-PHAT peak against the reference, in the bins that stand out. */
export class TimeDifferences implements DelaySource {
  private readonly layout: StftLayout;
  readonly delays: Float64Array;
  private readonly band: Float32Array;
  private readonly background: Float32Array;
  private readonly correlations: Float32Array[];
  private readonly reach: number;
  private reference = 0;
  private frameCount = 0;

  constructor(layout: StftLayout, channelCount: number) {
    this.layout = layout;
    this.delays = new Float64Array(channelCount);
    this.band = bandMask(layout.binHz, layout.width);
    this.background = new Float32Array(layout.width);
    this.correlations = allocateChannels(channelCount, 2 * layout.width);
    this.reach = Math.min(Math.ceil(MAX_DELAY_SECONDS * layout.sampleRate), layout.window.length >> 2);
  }

  update(spectra: Spectra, reference: number): void {
    const { width, hopSeconds } = this.layout;
    if (reference !== this.reference) this.forget(reference);
    const v = vectors();
    const all = v.load(spectra);
    const first = v.slice(all, 2 * width * reference, 2 * width);
    const weights = this.weigh(v, v.norms(first, width));
    const memory = smoothingFactor(CORRELATION_SECONDS, hopSeconds);
    for (let channel = 0; channel < this.delays.length; channel++) {
      if (channel === reference) continue;
      const spectrum = v.slice(all, 2 * width * channel, 2 * width);
      const latest = phaseCorrelation(v, first, spectrum, weights);
      const mean = v.affine(v.mix(v.load(this.correlations[channel]), memory, latest, 1), 1, TINY);
      v.store(this.correlations[channel], mean);
      // One channel a frame pays for an inverse transform.
      if (this.frameCount % this.delays.length === channel) {
        const lag = peakLag(v, v.inverseFft(mean), this.reach);
        this.delays[channel] = this.delays[reference] + lag / this.layout.sampleRate;
      }
      v.release(spectrum);
    }
  }

  reset(): void {
    this.delays.fill(0);
    this.forget(0);
  }

  private forget(reference: number): void {
    for (const correlation of this.correlations) correlation.fill(0);
    this.background.fill(0);
    this.reference = reference;
    this.frameCount = 0;
  }

  private weigh(v: Vectors, power: Vector): Vector {
    const rate = Math.max(1 / ++this.frameCount, this.layout.hopSeconds / BACKGROUND_SECONDS);
    const background = v.affine(v.mix(v.load(this.background), 1 - rate, power, rate), 1, TINY);
    v.store(this.background, background);
    return v.mul(v.clamp(v.affine(v.div(power, background), 1, -PROMINENCE), LEAST_WEIGHT, 1), v.load(this.band));
  }
}
