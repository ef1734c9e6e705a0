import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { sumOf } from '../dsp/sums.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

/** Each spectrum is floored this far below its mean power, so that a product of four stays inside single precision. */
const FLOOR = 1e-9;
const FACTORS_PER_LOGARITHM = 4;

export interface SummedCepstrumOptions {
  /** A weight for each bin of the log spectrum, which smooths the cepstrum over quefrency. Default: all 1. */
  weights?: Float32Array;
  /** Cepstral coefficients per sample, a power of two. Default 1. */
  oversampling?: number;
}

/**
 * The sum of several channels' cepstra (Gerkmann 2010, eqs. 2.1 and 2.51). A sum of logarithms is the logarithm of a
 * product, so it costs one inverse transform however many channels there are. The mean of the log spectrum is taken
 * out, so that no channel's level counts and coefficient 0 is zero. Silent channels are left out.
 */
export class SummedCepstrum {
  private readonly layout: StftLayout;
  /** How many channels the last sum holds. */
  channelCount = 0;
  /** The sum of those channels' mean powers. */
  power = 0;
  /** The standard deviation of one channel's coefficients, for uncorrelated bins of Gaussian noise (eq. 2.18). */
  readonly deviation: number;
  private readonly weights: Float32Array;
  private readonly weightSum: number;
  private readonly paddedBinCount: number;

  constructor(
    layout: StftLayout,
    { weights = new Float32Array(layout.binCount).fill(1), oversampling = 1 }: SummedCepstrumOptions = {},
  ) {
    this.layout = layout;
    // The transform counts the end bins once and all others twice.
    this.weights = weights.map((weight) => weight / layout.fftSize);
    this.weightSum = 2 * sumOf(this.weights) - this.weights[0];
    this.weightSum -= this.weights[layout.binCount - 1];
    this.paddedBinCount = (oversampling * layout.fftSize) / 2 + 1;
    this.deviation = Math.PI * Math.sqrt(this.weights.reduce((sum, weight) => sum + weight ** 2, 0) / 3);
  }

  /** The coefficients from quefrency 0 to half the transform's length. */
  of(v: Vectors, channels: readonly Spectra[]): Vector {
    const logPower = this.summedLogPower(v, channels);
    const weights = v.load(this.weights);
    const weighted = v.mul(logPower, weights);
    const total = 2 * v.sum(weighted) - v.at(weighted, 0) - v.at(weighted, this.layout.binCount - 1);
    const centred = v.mix(weighted, 1, weights, -total / this.weightSum);
    return v.cosineTransform(v.slice(centred, 0, this.paddedBinCount));
  }

  private summedLogPower(v: Vectors, channels: readonly Spectra[]): Vector {
    const { fftSize, binCount } = this.layout;
    let sum = v.fill(binCount, 0);
    let product: Vector | undefined;
    this.channelCount = 0;
    this.power = 0;
    for (let channel = 0; channel < channels.length; channel++) {
      const power = v.power(v.load(channels[channel]), fftSize);
      const mean = v.sum(power) / binCount;
      if (mean < TINY) continue;
      const factor = v.affine(power, 1 / mean, FLOOR);
      product = product === undefined ? factor : v.mul(product, factor);
      this.power += mean;
      if (++this.channelCount % FACTORS_PER_LOGARITHM > 0) continue;
      sum = v.add(sum, v.log(product));
      product = undefined;
    }
    return product === undefined ? sum : v.add(sum, v.log(product));
  }
}
