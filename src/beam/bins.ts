import { bandMask } from '../dsp/phase-transform.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { toUnitSum } from '../dsp/sums.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { type Matrix, sumRows } from '../linalg/matrix.ts';

export const BIN_SETTINGS = {
  /** Neighbouring bins lend a covariance more samples, at the price of blurring its phases. */
  neighbourHz: 16,
  /** Speech this clear needs no help from neighbouring bins, whose transfer functions differ in a room. */
  clearEvidence: 1,
  /** Where speech is strong enough to tell talkers apart. */
  speechBand: { lowHz: 150, highHz: 3800 },
};

/** The padding between rows keeps this many neighbours apart. */
const MAX_REACH = 3;

/** Averages over a layout's bins. */
export class Bins {
  readonly layout: StftLayout;
  readonly width: number;
  /** 1 in each bin and 0 in the padding. */
  readonly used: Float32Array;
  /** Weights that average over the speech band. */
  readonly speechBand: Float32Array;
  private readonly taps: Float32Array;

  constructor(layout: StftLayout) {
    const { width, binCount, binHz } = layout;
    this.layout = layout;
    this.width = width;
    this.used = new Float32Array(width).fill(1, 0, binCount);
    this.speechBand = toUnitSum(bandMask(binHz, width, BIN_SETTINGS.speechBand));
    this.taps = smoothingTaps(Math.min(MAX_REACH, Math.round(BIN_SETTINGS.neighbourHz / binHz)));
  }

  /** Averages rows of bins over neighbours. What lands in the padding is meaningless. */
  smooth(v: Vectors, rows: Vector): Vector {
    const reach = this.taps.length >> 1;
    return v.convolve(v.slice(rows, -reach, v.length(rows) + 2 * reach), v.load(this.taps));
  }

  /** The same for a matrix, which is also multiplied by `gains`. Its padding stays clear. */
  smoothMatrix(matrix: Matrix, gains: Vector): Matrix {
    const { v, data } = matrix;
    return matrix.with(this.smooth(v, data)).scaled(v.mul(gains, v.load(this.used)));
  }

  /** A speech covariance that borrows from its neighbours as far as the evidence for its talker is weak. */
  steadied(speech: Matrix, evidence: number): Matrix {
    const borrowed = Math.exp(-((evidence / BIN_SETTINGS.clearEvidence) ** 2));
    return speech.mix(1 - borrowed, this.smoothMatrix(speech, speech.v.fill(this.width, 1)), borrowed);
  }

  /** The mean of rows of bins over the speech band. */
  speechMean(v: Vectors, rows: Vector): number {
    return (v.dot(v.load(this.speechBand), sumRows(v, rows, this.width)) * this.width) / v.length(rows);
  }
}
