import { parabolicOffset } from '../../dsp/parabola.js';
import type { Spectra, StftLayout } from '../../dsp/stft.js';
import { TINY, vectors } from '../../kernels/vectors.js';
import { TOP_HZ } from './grid.js';
import { Narrowing } from './narrowing.js';

const PERIODS_PER_WINDOW = 4;
const SHORTEST_WINDOW_SECONDS = 0.04;
const LENGTH_STEP = 16;
const HARMONIC_COUNT = 6;
/** A harmonic this far under the strongest is half hidden by leakage and jitter. */
const MASKING_SHARE = 0.003;
/** Variances as squared shares of the pitch: of even the clearest harmonic, and of even the surest path. */
const LEAST_HARMONIC_VARIANCE = 0.01 ** 2;
const LEAST_PATH_VARIANCE = 0.01 ** 2;
/** The share of the path's variance that is believed, and the squared deviations at which a peak counts half. */
const PATH_VARIANCE_WEIGHT = 0.5;
const OUTLIER_SURPRISE = 10;

/** Harmonics that give the same pitch in two frames running, within this share, need no help from the path. */
const STEADY_SHARE = 0.004;

/** A second look at a frame, through a window a few periods long, that places the pitch by its harmonics' peaks. */
export class Refiner {
  /** By length in steps, made when first needed. */
  private readonly windows: Narrowing[] = [];
  private readonly power: Float32Array;
  private lastHarmonicBins = 0;

  /** `noise` is the noise power in each bin, which its owner keeps up to date. */
  constructor(
    private readonly layout: StftLayout,
    private readonly noise: Float32Array,
  ) {
    this.power = new Float32Array(layout.binCount);
  }

  /**
   * Corrects `hz`, whose `variance` is a squared share of it, by one harmonic after another, each as far as it is clear.
   * The low ones lead the way to the high ones, which are more exact.
   */
  refine(spectrum: Spectra, hz: number, variance: number): number {
    const { power, noise, layout } = this;
    const window = this.windowFor(hz);
    const v = vectors();
    const narrowed = window.power(v, v.load(spectrum));
    v.store(power, narrowed);
    const masking = MASKING_SHARE * v.maximum(narrowed) + TINY;
    const resolution = layout.fftSize / window.length;
    const pathBins = hz / layout.binHz;
    const pathWeight = 1 / (PATH_VARIANCE_WEIGHT * (variance + LEAST_PATH_VARIANCE));
    let bins = pathBins;
    let weightSum = pathWeight;
    for (let harmonic = 1; harmonic <= HARMONIC_COUNT && harmonic * bins * layout.binHz < TOP_HZ; harmonic++) {
      const bin = peakNear(power, Math.round(harmonic * bins), Math.round(resolution));
      if (bin < 0) continue;
      const estimate = (bin + peakOffset(power, bin)) / harmonic;
      const noiseShare = (noise[bin] + masking) / power[bin];
      const harmonicVariance = noiseShare * (resolution / bin) ** 2 + LEAST_HARMONIC_VARIANCE;
      const surprise = (estimate / bins - 1) ** 2 / (harmonicVariance + 1 / weightSum);
      const weight = 1 / (harmonicVariance * (1 + surprise / OUTLIER_SURPRISE));
      weightSum += weight;
      bins += ((estimate - bins) * weight) / weightSum;
    }
    if (weightSum === pathWeight) return hz;
    const harmonicBins = (bins * weightSum - pathBins * pathWeight) / (weightSum - pathWeight);
    const unrest = ((this.lastHarmonicBins / harmonicBins - 1) / STEADY_SHARE) ** 2;
    const steadiness = 1 / (1 + unrest * unrest);
    this.lastHarmonicBins = harmonicBins;
    return (bins + steadiness * (harmonicBins - bins)) * layout.binHz;
  }

  reset(): void {
    this.lastHarmonicBins = 0;
  }

  private windowFor(hz: number): Narrowing {
    const { window, sampleRate } = this.layout;
    const wanted = sampleRate * Math.max(SHORTEST_WINDOW_SECONDS, PERIODS_PER_WINDOW / hz);
    const steps = Math.floor(Math.min(wanted, window.length) / LENGTH_STEP);
    this.windows[steps] ??= new Narrowing(this.layout, steps * LENGTH_STEP);
    return this.windows[steps];
  }
}

/** The local maximum that lies uphill within `reach` of a bin, or −1. */
function peakNear(power: Float32Array, bin: number, reach: number): number {
  const uphill = power[bin + 1] > power[bin] ? 1 : -1;
  let peak = bin;
  while (Math.abs(peak - bin) < reach && power[peak + uphill] > power[peak]) peak += uphill;
  return power[peak] > power[peak - 1] && power[peak] >= power[peak + 1] ? peak : -1;
}

/** From a peak's bin to its top. The eighth root of a Hann window's peak is nearly a parabola. */
function peakOffset(power: Float32Array, bin: number): number {
  const root = (x: number) => Math.sqrt(Math.sqrt(Math.sqrt(x)));
  return parabolicOffset(root(power[bin - 1]), root(power[bin]), root(power[bin + 1]));
}
