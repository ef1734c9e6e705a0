import { Resampler } from '../dsp/resampler.ts';
import { sink } from '../dsp/stage.ts';

/** Some seconds of one channel. */
export interface Excerpt {
  samples: Float32Array;
  sampleRate: number;
  /** The time of the first sample. */
  start: number;
}

/** Where a time lies among the samples. */
export function positionOf({ sampleRate, start }: Excerpt, time: number): number {
  return (time - start) * sampleRate;
}

/** The samples round a time, or nothing if they reach past an end of the excerpt. */
export function samplesAround(excerpt: Excerpt, time: number, count: number): Float32Array | undefined {
  const first = Math.round(positionOf(excerpt, time) - (count - 1) / 2);
  return first >= 0 && first + count <= excerpt.samples.length
    ? excerpt.samples.subarray(first, first + count)
    : undefined;
}

/** A Gaussian window that falls to e⁻¹² at its ends, where it is shifted to zero (Boersma 1993, postscript). */
export function gaussianWindow(length: number): Float32Array {
  const edge = Math.exp(-12);
  return new Float32Array(length).map(
    (_, index) => (Math.exp(-48 * ((index + 1) / (length + 1) - 0.5) ** 2) - edge) / (1 - edge),
  );
}

/** The filter is long and does not roll off early, since a dip at the band's top would shape cepstra and formants. */
const SHARP_FILTER = { reach: 96, cutoff: 1 };

/** Resamples excerpts to twice the top of a band, and raises them by 6 dB an octave. */
export class EmphasisedBand {
  readonly sampleRate: number;
  private readonly resampler: Resampler;
  private readonly emphasis: number;
  private samples = new Float32Array(0);
  private length = 0;

  constructor(fromRate: number, topHz: number, emphasisHz: number) {
    this.sampleRate = Math.min(fromRate, Math.round(2 * topHz));
    this.emphasis = Math.exp((-2 * Math.PI * emphasisHz) / this.sampleRate);
    this.resampler = new Resampler(
      { channelCount: 1, fromRate, toRate: this.sampleRate, ...SHARP_FILTER },
      sink(([part]) => {
        this.samples.set(part, this.length);
        this.length += part.length;
      }),
    );
  }

  of(excerpt: Excerpt): Excerpt {
    const { sampleRate, emphasis, resampler } = this;
    const samples = new Float32Array(Math.ceil((excerpt.samples.length * sampleRate) / excerpt.sampleRate));
    [this.samples, this.length] = [samples, 0];
    resampler.reset();
    resampler.push([excerpt.samples]);
    resampler.flush();
    for (let index = samples.length - 1; index > 0; index--) samples[index] -= emphasis * samples[index - 1];
    return { samples, sampleRate, start: excerpt.start };
  }
}
