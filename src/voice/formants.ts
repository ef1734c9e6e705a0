import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { EmphasisedBand, type Excerpt, gaussianWindow, samplesAround } from './excerpt.ts';
import { polynomialRoots } from './roots.ts';
import type { VoiceSettings } from './settings.ts';

/** Formants as the poles of a linear predictor. */
export class Formants {
  /** What `measure` takes its excerpts from. */
  readonly band: EmphasisedBand;
  private readonly window: Float32Array;
  private readonly order: number;
  private readonly marginHz: number;

  constructor(sampleRate: number, { formants, preEmphasisHz }: VoiceSettings) {
    this.band = new EmphasisedBand(sampleRate, formants.ceilingHz, preEmphasisHz);
    this.window = gaussianWindow(Math.round(formants.windowSeconds * this.band.sampleRate));
    // A recording that ends below the ceiling holds fewer formants.
    this.order = 2 * Math.round((formants.count * this.band.sampleRate) / (2 * formants.ceilingHz));
    this.marginHz = formants.marginHz;
  }

  /** In hertz, from the lowest up. None where the window does not fit. */
  measure(excerpt: Excerpt, time: number): number[] {
    const samples = samplesAround(excerpt, time, this.window.length);
    if (!samples) return [];
    const v = vectors();
    const { re, im } = polynomialRoots(burg(v, v.mul(v.load(samples), v.load(this.window)), this.order));
    const topHz = excerpt.sampleRate / 2;
    return re
      .map((x, root) => (topHz * Math.atan2(im[root], x)) / Math.PI)
      .filter((hertz) => hertz > this.marginHz && hertz < topHz - this.marginHz)
      .sort((a, b) => a - b);
  }
}

/** The prediction error filter 1, a[1], …, a[order] by Burg's method (Makhoul 1977). */
function burg(v: Vectors, frame: Vector, order: number): Float64Array {
  const filter = new Float64Array(order + 1);
  filter[0] = 1;
  let forwardError = frame;
  let backwardError = frame;
  for (let stage = 1; stage <= order; stage++) {
    const count = v.length(frame) - stage;
    const forward = v.slice(forwardError, 1, count);
    const backward = v.slice(backwardError, 0, count);
    const reflection = (-2 * v.dot(forward, backward)) / (v.dot(forward, forward) + v.dot(backward, backward) + TINY);
    forwardError = v.mix(forward, 1, backward, reflection);
    backwardError = v.mix(backward, 1, forward, reflection);
    for (let low = 0, high = stage; low <= high; low++, high--) {
      const lower = filter[low];
      filter[low] += reflection * filter[high];
      if (low < high) filter[high] += reflection * lower;
    }
  }
  return filter;
}
