import { squaredCorrelations } from '../cepstrum/statistics.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { fixedPriorPresence } from '../noise/likelihood.ts';
import { type DetectionSettings, EVEN_PRIOR, optimalFixedSnr } from './detection.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** Settings of `LocalGlobalPresence`. The defaults are those of Gerkmann, Breithaupt and Martin (2008, Table I). */
export interface LocalGlobalSettings extends DetectionSettings {
  /** The stretch of signal that is averaged. Default 0.064. */
  seconds?: number;
  /** The width of the average that resolves harmonics. Default 105.5. */
  localHz?: number;
  /** The width of the average that prevents false alarms. Default 543. */
  globalHz?: number;
}

/** Speech presence with fixed priors, from two averages of the a posteriori SNR (Gerkmann 2010, Algorithm 7). */
export class LocalGlobalPresence extends VectorEstimator {
  readonly local: AveragedDetector;
  readonly global: AveragedDetector;
  private readonly recent: Kept[];
  private frame = 0;

  constructor(
    layout: StftLayout,
    { seconds = 0.064, localHz = 105.5, globalHz = 543, ...detection }: LocalGlobalSettings = {},
  ) {
    super(layout);
    const earlierFrames = Math.round((seconds * layout.sampleRate - layout.window.length) / layout.hop); // eq. 5.16
    this.recent = Array.from({ length: Math.max(0, earlierFrames) + 1 }, () => new Kept(layout.binCount));
    this.local = new AveragedDetector(layout, this.recent.length, localHz, detection);
    this.global = new AveragedDetector(layout, this.recent.length, globalHz, detection);
  }

  apply(v: Vectors, { posteriorSnr }: VectorFrame): Vector {
    const { recent } = this;
    if (this.frame === 0) for (const past of recent) v.keep(past, posteriorSnr);
    v.keep(recent[this.frame++ % recent.length], posteriorSnr);
    let sum = v.recall(recent[0]);
    for (let index = 1; index < recent.length; index++) sum = v.add(sum, v.recall(recent[index]));
    return v.mul(this.local.presence(v, sum), this.global.presence(v, sum)); // eq. 5.15
  }

  reset(): void {
    this.frame = 0;
  }
}

/** The presence from one average over time and frequency, with its parameters (Gerkmann 2010, Algorithm 6). */
class AveragedDetector {
  private readonly frameCount: number;
  /** Δk: the bins averaged to each side. */
  readonly reach: number;
  /** μ̄: half the degrees of freedom of the average. */
  readonly shape: number;
  /** The optimal fixed a priori SNR, as a power ratio. */
  readonly fixedSnr: number;
  private readonly prior: number;

  constructor(layout: StftLayout, frameCount: number, widthHz: number, detection: DetectionSettings) {
    this.frameCount = frameCount;
    this.reach = Math.max(0, Math.round((widthHz - binBandwidthHz(layout)) / (2 * layout.binHz))); // eq. 5.17
    this.shape = shapeOfAverage(layout, frameCount, 2 * this.reach + 1);
    this.fixedSnr = optimalFixedSnr(this.shape, detection);
    this.prior = detection.prior ?? EVEN_PRIOR;
  }

  presence(v: Vectors, sumOverTime: Vector): Vector {
    const width = 2 * this.reach + 1;
    const average = v.smooth(sumOverTime, v.fill(width, 1 / (width * this.frameCount))); // eq. 5.14
    return fixedPriorPresence(v, average, this.shape, this.fixedSnr, this.prior);
  }
}

/** The window's equivalent noise bandwidth, which stands in for its slightly smaller 3 dB width. */
function binBandwidthHz({ window, sampleRate }: StftLayout): number {
  const v = vectors();
  const taper = v.load(window);
  return (sampleRate * v.dot(taper, taper)) / v.sum(taper) ** 2;
}

/** Eq. 5.9. The papers measure the variance on noise; it is the mean of ρ² over all pairs of averaged bins. */
function shapeOfAverage(layout: StftLayout, frameCount: number, binCount: number): number {
  const pairs = (count: number, distance: number) => (distance === 0 ? count : 2 * (count - distance));
  let sum = 0;
  for (let lag = 0; lag < frameCount; lag++) {
    const correlations = squaredCorrelations(layout, lag).subarray(0, binCount);
    for (const [bins, correlation] of correlations.entries()) {
      sum += pairs(frameCount, lag) * pairs(binCount, bins) * correlation;
    }
  }
  return (frameCount * binCount) ** 2 / sum;
}
