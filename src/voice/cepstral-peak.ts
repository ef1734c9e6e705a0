import { toCepstrum } from '../cepstrum/transform.ts';
import { parabolicOffset } from '../dsp/parabola.ts';
import { toUnitSum } from '../dsp/sums.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { EmphasisedBand, type Excerpt, gaussianWindow, samplesAround } from './excerpt.ts';
import type { VoiceSettings } from './settings.ts';
import { selectMedian } from './statistics.ts';

/** Cepstral peak prominence (Hillenbrand et al. 1994), and its smoothed form (Hillenbrand and Houde 1996). */
export class CepstralPeak {
  /** What `measure` takes its excerpts from. */
  readonly band: EmphasisedBand;
  private readonly settings: VoiceSettings['cepstrum'];
  private readonly window: Float32Array;
  private readonly fftSize: number;
  private readonly quefrencyTaps: Float32Array;
  private readonly ramp: Float32Array;

  constructor(sampleRate: number, { cepstrum, preEmphasisHz }: VoiceSettings) {
    this.settings = cepstrum;
    this.band = new EmphasisedBand(sampleRate, cepstrum.topHz, preEmphasisHz);
    this.window = gaussianWindow(this.toSamples(cepstrum.windowSeconds));
    this.fftSize = 2 ** Math.ceil(Math.log2(this.window.length));
    const reach = this.toSamples(cepstrum.smoothingQuefrency / 2);
    this.quefrencyTaps = toUnitSum(new Float32Array(2 * reach + 1).fill(0.5).fill(1, 1, -1));
    this.ramp = new Float32Array(this.fftSize / 2 + 1).map((_, index) => index);
  }

  /** Nothing in digital silence, or where the window does not fit. */
  measure(excerpt: Excerpt, time: number): { cppDb: number; cppsDb: number } | undefined {
    const step = this.toSamples(this.settings.stepSeconds);
    const count = Math.round(this.settings.smoothingSeconds / this.settings.stepSeconds);
    const samples = samplesAround(excerpt, time, this.window.length + (count - 1) * step);
    if (!samples) return undefined;
    const v = vectors();
    const [sound, window] = [v.load(samples), v.load(this.window)];
    if (v.maximum(sound) === -v.maximum(v.affine(sound, -1, 0))) return undefined;
    const cepstra = Array.from({ length: count }, (_, index) =>
      this.powerCepstrum(v, v.slice(sound, index * step, this.window.length), window),
    );
    const smoothed = v.smooth(
      cepstra.reduce((sum, cepstrum) => v.add(sum, cepstrum)),
      v.load(this.quefrencyTaps),
    );
    return { cppDb: this.prominenceDb(v, cepstra[count >> 1]), cppsDb: this.prominenceDb(v, smoothed) };
  }

  private powerCepstrum(v: Vectors, frame: Vector, window: Vector): Vector {
    const centred = v.affine(frame, 1, -v.sum(frame) / v.length(frame));
    const power = v.power(v.fft(v.mul(centred, window), this.fftSize), this.fftSize);
    const cepstrum = toCepstrum(v, v.logAffine(power, 1, TINY));
    return v.mul(cepstrum, cepstrum);
  }

  /** The greatest height over a straight trend, which is fitted by Theil's (1950) incomplete method to ignore peaks. */
  private prominenceDb(v: Vectors, powerCepstrum: Vector): number {
    const levels = v.affine(v.logAffine(powerCepstrum, 1, TINY), 10 / Math.LN10, 0);
    const median = (values: Vector) => selectMedian(v.view(values, v.length(values)));
    // Coefficient 0 holds only the level.
    const half = this.fftSize / 4;
    const slope = median(v.sub(v.slice(levels, 1 + half, half), v.slice(levels, 1, half))) / half;
    const flattened = v.mix(levels, 1, v.load(this.ramp), -slope);
    const heights = v.clamp(v.affine(flattened, 1, -median(v.slice(flattened, 1, 2 * half))), 0, Infinity);

    const shortest = Math.ceil(this.band.sampleRate / this.settings.peakToHz);
    const longest = Math.floor(this.band.sampleRate / this.settings.peakFromHz);
    const peak = shortest + v.argmax(v.slice(heights, shortest, longest - shortest + 1));
    const [before, top, after] = [v.at(heights, peak - 1), v.at(heights, peak), v.at(heights, peak + 1)];
    return top < Math.max(before, after) ? top : top + (parabolicOffset(before, top, after) * (after - before)) / 4;
  }

  private toSamples(seconds: number): number {
    return Math.round(seconds * this.band.sampleRate);
  }
}
