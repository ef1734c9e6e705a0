import { parabolicOffset } from '../../dsp/parabola.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { type Kept, TINY, vectors } from '../../kernels/vectors.ts';
import { CloseUp } from './close-up.ts';
import { TOP_HZ } from './grid.ts';

const PERIODS_PER_WINDOW = 4;
const SHORTEST_WINDOW_SECONDS = 0.04;
/** The harmonics that are looked at: so many, or all below this frequency if they are more. */
const HARMONIC_COUNT = 4;
const LEAST_TOP_HZ = 550;
/** Room above the last harmonic for its peak and the window's taps. */
const SPARE_BINS = 6;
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
  private readonly layout: StftLayout;
  private readonly noise: Kept;
  private readonly closeUp: CloseUp;
  private lastHarmonicBins = 0;

  /** `spectra` is a ring of key frames, and `noise` the noise power in each bin. Their owners keep them up to date. */
  constructor(layout: StftLayout, spectra: readonly Kept[], noise: Kept) {
    this.layout = layout;
    this.noise = noise;
    this.closeUp = new CloseUp(layout, spectra);
  }

  /**
   * Corrects `hz`, whose `variance` is a squared share of it, by one harmonic after another, each as far as it is clear.
   * The low ones lead the way to the high ones, which are more exact. `place` counts key frames, in halves.
   */
  refine(place: number, hz: number, variance: number): number {
    const { layout, closeUp } = this;
    const length = closeUp.lengthUpTo(layout.sampleRate * Math.max(SHORTEST_WINDOW_SECONDS, PERIODS_PER_WINDOW / hz));
    const topBin = Math.min(Math.max((HARMONIC_COUNT + 0.5) * hz, LEAST_TOP_HZ), TOP_HZ) / layout.binHz;
    const v = vectors();
    const width = Math.min(layout.width, 16 * Math.ceil((topBin + SPARE_BINS) / 16));
    const power = closeUp.power(v, place, length, width);
    const noise = v.recall(this.noise);
    const masking = MASKING_SHARE * v.maximum(power) + TINY;
    // The eighth root of a Hann window's peak is nearly a parabola.
    const roots = v.view(v.sqrt(v.sqrt(v.sqrt(power))), width);
    const resolution = layout.fftSize / length;
    const pathBins = hz / layout.binHz;
    const pathWeight = 1 / (PATH_VARIANCE_WEIGHT * (variance + LEAST_PATH_VARIANCE));
    let bins = pathBins;
    let weightSum = pathWeight;
    for (let harmonic = 1; harmonic * bins < topBin; harmonic++) {
      const bin = peakNear(roots, Math.round(harmonic * bins), Math.round(resolution));
      if (bin < 0) continue;
      const estimate = (bin + parabolicOffset(roots[bin - 1], roots[bin], roots[bin + 1])) / harmonic;
      const noiseShare = (v.at(noise, bin) + masking) / v.at(power, bin);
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
}

/** The local maximum that lies uphill within `reach` of a bin, or −1. */
function peakNear(heights: Float32Array, bin: number, reach: number): number {
  const uphill = heights[bin + 1] > heights[bin] ? 1 : -1;
  let peak = bin;
  while (Math.abs(peak - bin) < reach && heights[peak + uphill] > heights[peak]) peak += uphill;
  return heights[peak] > heights[peak - 1] && heights[peak] >= heights[peak + 1] ? peak : -1;
}
