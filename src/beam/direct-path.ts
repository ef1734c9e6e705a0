import { writeDelay } from '../dsp/delay.ts';
import { peakLag } from '../dsp/phase-transform.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Cholesky } from '../linalg/cholesky.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';

export const DIRECT_PATH_SETTINGS = {
  /** The path counts as much as speech whose SNR, summed over frames, is this. */
  priorStrength: 100,
  /** The path counts in full once this share of the bins is trusted and agrees with it. */
  sureShare: 0.02,
  /** In a room the bins stray from any pure delay, so the path counts by this power of its fit to the trusted ones. */
  fitExponent: 4,
  /** A channel is inverted if its correlation reaches this many times as far down as up. */
  invertedRatio: 1.3,
  /** A talker who moves is heard in each place too briefly to learn the room's part, and leans on the path far more. */
  moving: { priorStrength: 300, fitExponent: 2 },
};

const SILENT_FIT = 1e-4;

/**
 * The pure delays that best fit a talker's steering vector (Knapp and Carter 1976). They are found in the bins where
 * speech has been strong, and steer those where it has not.
 */
export class DirectPath {
  private readonly layout: StftLayout;
  private readonly path: StoredMatrix;
  private readonly isMoving: boolean;
  strength = 0;

  constructor(layout: StftLayout, channelCount: number, isMoving: boolean) {
    this.isMoving = isMoving;
    this.layout = layout;
    this.path = new StoredMatrix(channelCount, 1, layout.width);
  }

  /** `trust` is from 0 to 1 in each bin, and `levels` are the talker's power in each channel. */
  fit(steering: Matrix, trust: Vector, reference: number, levels: Float32Array): void {
    const { v } = steering;
    const { fftSize, sampleRate, binCount } = this.layout;
    const { invertedRatio, sureShare, moving } = DIRECT_PATH_SETTINGS;
    const { priorStrength, fitExponent } = this.isMoving ? moving : DIRECT_PATH_SETTINGS;
    const cross = steering.timesConjugate(steering.row(reference).scaled(v.mul(trust, trust)));
    const mostHeight = v.dot(trust, trust) / binCount + TINY;
    let agreement = 0;
    levels.forEach((level, channel) => {
      const signed = v.inverseFft(cross.row(channel).data);
      // A microphone may be wired the other way round.
      const polarity = v.maximum(v.abs(signed)) > invertedRatio * v.maximum(signed) ? -1 : 1;
      const correlation = v.affine(signed, polarity, 0);
      const height = v.maximum(correlation);
      const lag = peakLag(v, correlation, fftSize / 2);
      // A silent channel has no noise either, so the least part of the path in it would outweigh all others.
      const gain = height > SILENT_FIT * mostHeight ? polarity * Math.sqrt(level) : 0;
      writeDelay(this.path.values, this.layout, channel, lag / sampleRate, gain, 0, binCount);
      agreement += height;
    });
    const fit = Math.min(1, agreement / mostHeight);
    this.strength = priorStrength * Math.min(1, agreement / sureShare) * fit ** fitExponent;
  }

  forget(v: Vectors, channels: readonly number[]): void {
    this.path.store(this.path.load(v).without(channels));
  }

  /** What speech from along the path would add to a step of the power iteration from `steering`. */
  pull(noise: Cholesky, steering: Matrix): Matrix {
    const { v } = steering;
    const path = this.path.load(v);
    const solved = noise.solve(path);
    const overlap = steering.adjointTimes(solved).over(v.abs(path.adjointTimes(solved).real()));
    return path.timesConjugate(overlap.times(this.strength));
  }
}
