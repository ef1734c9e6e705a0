import { forgetChannel } from '../channels/forget-channel.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

/** Neighbouring bins lend a covariance more samples, at the price of blurring its phases. */
const NEIGHBOUR_HZ = 16;
/** The padding between rows keeps this many neighbours apart. */
const MAX_REACH = 3;
/** Where speech is strong enough to tell talkers apart. */
const SPEECH_BAND_HZ = { low: 150, high: 3800 };

/** The shape of a beam's matrices, one for each bin, and the operations that depend on nothing else. */
export class BeamGrid {
  readonly layout: StftLayout;
  readonly channelCount: number;
  readonly width: number;
  /** 1 in each bin and 0 in the padding. */
  readonly bins: Float32Array;
  /** Weights that average over the speech band. */
  readonly speechBand: Float32Array;
  private readonly taps: Float32Array;
  private readonly diagonalRows: Float32Array;

  constructor(layout: StftLayout, channelCount: number) {
    this.layout = layout;
    this.channelCount = channelCount;
    const { width, binCount, binHz } = layout;
    const { low, high } = SPEECH_BAND_HZ;
    this.width = width;
    this.bins = new Float32Array(width).fill(1, 0, binCount);
    this.speechBand = new Float32Array(width).fill(binHz / (high - low), low / binHz + 1, high / binHz + 1);
    this.taps = smoothingTaps(Math.min(MAX_REACH, Math.round(NEIGHBOUR_HZ / binHz)));
    this.diagonalRows = Float32Array.from({ length: channelCount }, (_, channel) => 2 * channel * (channelCount + 1));
  }

  allocateVector(): Float32Array {
    return new Float32Array(2 * this.width * this.channelCount);
  }

  allocateMatrix(): Float32Array {
    return new Float32Array(2 * this.width * this.channelCount ** 2);
  }

  /** AᴴB, for columns of one entry a channel. */
  product(v: Vectors, a: Vector, b: Vector): Vector {
    return v.adjointProduct(a, b, this.channelCount, this.width);
  }

  solve(v: Vectors, factor: Vector, right: Vector): Vector {
    return v.choleskySolve(factor, right, this.channelCount, this.width);
  }

  /** steeringᴴ weights, where the weights are the noise's inverse times the steering, so that it is real. */
  response(v: Vectors, steering: Vector, weights: Vector): Vector {
    return v.abs(v.slice(this.product(v, steering, weights), 0, this.width));
  }

  /** Σ weight × x xᴴ over the frames, with a row of weights for each frame. */
  covariance(v: Vectors, frames: Vector, weights: Vector): Vector {
    return v.outerProducts(v.scaleBins(frames, v.sqrt(weights), this.width), this.channelCount, this.width);
  }

  meanDiagonal(v: Vectors, matrix: Vector): Vector {
    const diagonal = v.gatherRows(matrix, this.width, v.load(this.diagonalRows));
    return v.matrixProduct(v.fill(this.channelCount, 1 / this.channelCount), diagonal, this.channelCount);
  }

  /** The power of spectra that lie end to end, a row for each. */
  powerRows(v: Vectors, spectra: Vector): Vector {
    const { width } = this;
    const squares = v.mul(spectra, spectra);
    return v.add(v.columns(squares, 2 * width, 0, width), v.columns(squares, 2 * width, width, width));
  }

  /** One channel's power, a row for each frame. */
  channelPowerRows(v: Vectors, frames: Vector, channel: number): Vector {
    const length = 2 * this.width;
    return this.powerRows(v, v.columns(frames, length * this.channelCount, length * channel, length));
  }

  /** The channels' mean power, a row for each frame. */
  meanPowerRows(v: Vectors, frames: Vector): Vector {
    const frameLength = 2 * this.width * this.channelCount;
    const rows = v.allocate((v.length(frames) / frameLength) * this.width);
    for (let frame = 0; frame * frameLength < v.length(frames); frame++) {
      v.place(rows, frame * this.width, v.norms(v.slice(frames, frame * frameLength, frameLength), this.width));
    }
    return v.affine(rows, 1 / this.channelCount, 0);
  }

  sumRows(v: Vectors, rows: Vector): Vector {
    const count = v.length(rows) / this.width;
    return v.matrixProduct(v.fill(count, 1), rows, count);
  }

  /** Divides each bin by a real number that may be 0, and clears the padding. */
  divideBins(v: Vectors, x: Vector, divisors: Vector): Vector {
    return v.scaleBins(x, v.div(v.load(this.bins), v.affine(divisors, 1, TINY)), this.width);
  }

  /** Averages every row over neighbouring bins. What lands in the padding is meaningless. */
  smoothBins(v: Vectors, rows: Vector): Vector {
    const reach = this.taps.length >> 1;
    return v.convolve(v.slice(rows, -reach, v.length(rows) + 2 * reach), v.load(this.taps));
  }

  /** Clears a channel's entry in a vector, or its row and column in a matrix. */
  forget(values: Float32Array, channel: number): void {
    forgetChannel(values, this.channelCount, this.width, channel, this.channelCount);
  }
}
