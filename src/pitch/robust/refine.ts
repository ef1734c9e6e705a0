import type { StftLayout } from '../../dsp/stft.js';
import { makeWindow } from '../../dsp/windows.js';
import { TINY, type Vectors } from '../../kernels/vectors.js';
import { T } from './tune.js';

const LENGTH_STEP = 16;

/** A second look at a frame, through a window a few periods long, that places the pitch by its harmonics' peaks. */
export class Refiner {
  /** By length in steps: what turns the frame's own window into a shorter one. */
  private readonly windows: Float32Array[] = [];
  private readonly power: Float32Array;
  private readonly PERIODS = T('periods', 4);
  private readonly MIN = T('minlen', 240);
  private readonly HARMONICS = T('harm', 10);
  private readonly NOISE = T('fnoise', 0.3);
  private readonly FLOOR = T('ffloor', 0.01);
  private readonly PRIOR = T('prior', 1);
  private readonly REL = T('frel', 0.003);

  constructor(private readonly layout: StftLayout) {
    this.power = new Float32Array(layout.binCount);
  }

  /** `variance` is that of `hz`, as a squared share of it. */
  refine(v: Vectors, samples: Float32Array, noise: Float32Array, hz: number, variance: number): number {
    const { power, layout } = this;
    const window = this.windowFor(hz);
    const middle = v.slice(v.load(samples), (layout.window.length - window.length) / 2, window.length);
    const spectrum = v.power(v.fft(v.mul(middle, v.load(window)), layout.fftSize), layout.fftSize);
    v.store(power, spectrum);
    const masking = this.REL * v.maximum(spectrum) + TINY;
    const resolution = layout.fftSize / window.length;
    let bins = hz / layout.binHz;
    let weightSum = 1 / (this.PRIOR * (variance + 1e-4));
    for (let harmonic = 1; harmonic <= this.HARMONICS && harmonic * bins < 0.85 * power.length; harmonic++) {
      let bin = Math.round(harmonic * bins);
      if (power[bin + 1] > power[bin]) bin++;
      else if (power[bin - 1] > power[bin]) bin--;
      const top = power[bin];
      if (!(top > power[bin - 1] && top >= power[bin + 1])) continue;
      const below = Math.log(power[bin - 1] / top + TINY);
      const above = Math.log(power[bin + 1] / top + TINY);
      const peak = (bin + (0.5 * (below - above)) / (below + above)) / harmonic;
      const noiseShare = (noise[bin] / resolution + masking) / top;
      const weight = 1 / (this.NOISE * noiseShare * (resolution / bin) ** 2 + this.FLOOR ** 2);
      const surprise = (peak / bins - 1) ** 2 / (1 / weight + 1 / weightSum);
      const trusted = weight / (1 + T('rob', 0.1) * surprise);
      weightSum += trusted;
      bins += ((peak - bins) * trusted) / weightSum;
    }
    return bins * layout.binHz;
  }

  private windowFor(hz: number): Float32Array {
    const { window, sampleRate } = this.layout;
    const wanted = Math.max(this.MIN, (this.PERIODS * sampleRate) / hz);
    const steps = Math.floor(Math.min(wanted, window.length) / LENGTH_STEP);
    this.windows[steps] ??= narrowing(window, steps * LENGTH_STEP);
    return this.windows[steps];
  }
}

/** What turns the middle of a frame under `window` into a frame under a Hann window of the given length. */
export function narrowing(window: Float32Array, length: number): Float32Array {
  const margin = (window.length - length) / 2;
  return makeWindow('hann', length).map((value, index) => value && value / window[margin + index]);
}
