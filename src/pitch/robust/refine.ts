import { parabolicOffset } from '../../dsp/parabola.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { makeWindow } from '../../dsp/windows.ts';
import { Kept, TINY, vectors } from '../../kernels/vectors.ts';
import { longFrameLength } from '../../speech/grid.ts';

export const REFINER_SETTINGS = {
  /** With four periods in a Hann window, the harmonics' peaks just stand apart. */
  periodsPerWindow: 4,
  shortestWindowSeconds: 0.036,
  /** The harmonics that are looked at: so many, or all below `leastTopHz` if they are more. */
  harmonicCount: 4,
  leastTopHz: 550,
  topHz: 3700,
  /** A harmonic this far under the strongest is half hidden by leakage and jitter. */
  maskingShare: 0.003,
  /** Of the power in the gaps beside a harmonic, the share that is taken for noise. */
  gapWeight: 0.5,
  /** Variances as squared shares of the pitch: of even the clearest harmonic, and of even the surest path. */
  leastHarmonicVariance: 0.01 ** 2,
  leastPathVariance: 0.01 ** 2,
  /** The share of the path's variance that is believed, and the squared deviations at which a peak counts half. */
  pathVarianceWeight: 1,
  outlierSurprise: 10,
  /** Harmonics that give the same pitch in two frames running, within this share, need no help from the path. */
  steadyShare: 0.004,
};

const WINDOW_STEP_SECONDS = 0.002;

/** A second look at a frame, through a window a few periods long, that places the pitch by its harmonics' peaks. */
export class Refiner {
  private readonly layout: StftLayout;
  private readonly longest: number;
  private readonly fftSize: number;
  private readonly windows = new Map<number, Kept>();
  /** A ring of the stream's samples, whose start is repeated after its end. */
  private readonly samples: Float32Array;
  private readonly capacity: number;
  private frameCount = 0;
  private lastHarmonicBins = 0;

  /** It can look at any time within the last `frames` frames. */
  constructor(layout: StftLayout, frames: number) {
    this.layout = layout;
    this.longest = longFrameLength(layout);
    this.fftSize = 2 * layout.fftSize;
    this.capacity = (frames + 6) * layout.hop;
    this.samples = new Float32Array(this.capacity + 4 * layout.hop);
  }

  /** Takes the samples of each `covering` frame, whose second half the next one corrects. */
  hear(frameSamples: Float32Array): void {
    const { samples, capacity } = this;
    const { hop } = this.layout;
    for (const half of [0, 1]) {
      const start = ((this.frameCount - 1 + half) * hop + capacity) % capacity;
      const part = frameSamples.subarray(half * hop, (half + 1) * hop);
      samples.set(part, start);
      if (start + capacity < samples.length) samples.set(part, start + capacity);
    }
    this.frameCount++;
  }

  /**
   * Corrects `hz`, whose `variance` is a squared share of it, by one harmonic after another, each as far as it is clear.
   * The low ones lead the way to the high ones, which are more exact.
   */
  refine(seconds: number, hz: number, variance: number): number {
    const settings = REFINER_SETTINGS;
    const binHz = this.layout.sampleRate / this.fftSize;
    const topBin = Math.min(Math.max((settings.harmonicCount + 0.5) * hz, settings.leastTopHz), settings.topHz) / binHz;
    const length = this.windowLength(hz);
    const resolution = this.fftSize / length;
    const power = this.lowPower(seconds, length, Math.ceil(topBin + 2 * resolution + 2));
    const masking = settings.maskingShare * power.reduce((most, value) => Math.max(most, value)) + TINY;
    const pathBins = hz / binHz;
    const pathWeight = 1 / (settings.pathVarianceWeight * (variance + settings.leastPathVariance));
    const gap = Math.round(pathBins / 2);
    let bins = pathBins;
    let weightSum = pathWeight;
    for (let harmonic = 1; harmonic * bins < topBin; harmonic++) {
      const bin = peakNear(power, Math.round(harmonic * bins), Math.round(resolution));
      if (bin < 0) continue;
      const offset = parabolicOffset(eighthRoot(power[bin - 1]), eighthRoot(power[bin]), eighthRoot(power[bin + 1]));
      const estimate = (bin + offset) / harmonic;
      const noise = (power[Math.max(0, bin - gap)] + power[Math.min(power.length - 1, bin + gap)]) / 2;
      const noiseShare = (settings.gapWeight * noise + masking) / power[bin];
      const harmonicVariance = noiseShare * (resolution / bin) ** 2 + settings.leastHarmonicVariance;
      const surprise = (estimate / bins - 1) ** 2 / (harmonicVariance + 1 / weightSum);
      const weight = 1 / (harmonicVariance * (1 + surprise / settings.outlierSurprise));
      weightSum += weight;
      bins += ((estimate - bins) * weight) / weightSum;
    }
    if (weightSum === pathWeight) return hz;
    const harmonicBins = (bins * weightSum - pathBins * pathWeight) / (weightSum - pathWeight);
    const unrest = ((this.lastHarmonicBins / harmonicBins - 1) / settings.steadyShare) ** 2;
    this.lastHarmonicBins = harmonicBins;
    return (bins + (harmonicBins - bins) / (1 + unrest * unrest)) * binHz;
  }

  reset(): void {
    this.samples.fill(0);
    this.frameCount = 0;
    this.lastHarmonicBins = 0;
  }

  private windowLength(hz: number): number {
    const { periodsPerWindow, shortestWindowSeconds } = REFINER_SETTINGS;
    const steps = Math.round(Math.max(shortestWindowSeconds, periodsPerWindow / hz) / WINDOW_STEP_SECONDS);
    return Math.min(this.longest, 2 * Math.round((steps * WINDOW_STEP_SECONDS * this.layout.sampleRate) / 2));
  }

  /** The first bins of the spectrum around a time, until the next step. */
  private lowPower(seconds: number, length: number, binCount: number): Float32Array {
    const { samples, capacity, fftSize, layout } = this;
    const window = this.windows.get(length) ?? new Kept(makeWindow('hann', length));
    this.windows.set(length, window);
    const first = Math.min(Math.round(seconds * layout.sampleRate) - length / 2, this.frameCount * layout.hop - length);
    const start = (first + capacity) % capacity;
    const v = vectors();
    const windowed = v.mul(v.load(samples.subarray(start, start + length)), v.recall(window));
    return v.view(v.power(v.fft(windowed, fftSize), fftSize), Math.min(binCount, fftSize / 2 + 1));
  }
}

/** That of a Hann window's peak is nearly a parabola. */
const eighthRoot = (power: number) => Math.sqrt(Math.sqrt(Math.sqrt(power)));

/** The local maximum that lies uphill within `reach` of a bin, or −1. */
function peakNear(heights: Float32Array, bin: number, reach: number): number {
  const uphill = heights[bin + 1] > heights[bin] ? 1 : -1;
  let peak = bin;
  while (Math.abs(peak - bin) < reach && heights[peak + uphill] > heights[peak]) peak += uphill;
  return heights[peak] > heights[peak - 1] && heights[peak] >= heights[peak + 1] ? peak : -1;
}
