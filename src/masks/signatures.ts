import type { StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { type Cholesky, cholesky, StoredCholesky } from '../linalg/cholesky.ts';
import { principalEigenvector } from '../linalg/eigenvector.ts';
import { Matrix, StoredMatrix, sumRows } from '../linalg/matrix.ts';
import { presence, smoothFrames } from './presence.ts';

export const SIGNATURE_SETTINGS = {
  /** Where speech is strong enough to tell talkers apart. */
  lowHz: 150,
  highHz: 3900,
  /** Bins this close are pooled, which favours the direct sound over a room's fine structure and a head's small moves. */
  poolHz: 62.5,
  /** Whitening stops this far under each channel's noise, where a small array's low frequencies hold only its flaws. */
  loading: 0.03,
  /** The noise's mean power is about this many times its harmonic mean. */
  noiseMargin: 2,
  /** A pool of bins counts half with this many onsets in it. */
  halfMass: 2,
  /** Two segments that have less than this share of the band in common are drawn towards no similarity. */
  leastOverlap: 0.07,
  /** The noise is measured in this many segments, spread over all. */
  noiseSegments: 32,
  /** Of the beam that listens to a place: its power iterations, and how many times as loud as the noise it takes other places. */
  beam: { iterations: 6, rejection: 30 },
};

const NEIGHBOUR_TAPS = Float32Array.of(1 / 3, 1 / 3, 1 / 3);

/** The bins in which talkers are told apart. */
export interface Band {
  first: number;
  width: number;
  pool: number;
  binHz: number;
}

export function talkerBand({ binHz, binCount }: StftLayout): Band {
  const { lowHz, highHz, poolHz } = SIGNATURE_SETTINGS;
  const [first, pool] = [Math.round(lowHz / binHz), Math.max(1, Math.round(poolHz / binHz))];
  const count = Math.min(highHz / binHz, binCount) - first;
  return { first, pool, binHz, width: 4 * pool * Math.max(1, Math.floor(count / (4 * pool))) };
}

/**
 * Compares segments by where their sound comes from, with no geometry. A segment's signature is the covariance of its
 * onsets, whitened against the noise: the noise then has no signature, and different places have nearly orthogonal ones.
 */
export class Signatures {
  readonly band: Band;
  readonly segments: readonly StoredMatrix[];
  private readonly noisePower: Float32Array;
  private readonly noise: StoredCholesky;
  /** Channels that are not digital silence. */
  readonly soundingCount: number;

  /** Each segment has a column for each of its sampled frames, over the band. */
  constructor(band: Band, segments: readonly StoredMatrix[]) {
    this.band = band;
    this.segments = segments;
    const { loading, noiseSegments } = SIGNATURE_SETTINGS;
    const { rows } = segments[0];
    const { width, pool } = band;
    const sum = new StoredMatrix(rows, rows, width / pool);
    const [weights, counts] = [new Float32Array(width), new Float32Array(width)];
    for (let index = 0; index < segments.length; index += Math.ceil(segments.length / noiseSegments)) {
      const v = vectors();
      const frames = segments[index].load(v);
      const power = frames.powers();
      const isSound = v.greater(power, v.fill(v.length(power), TINY));
      const smoothed = v.smooth(smoothFrames(v, power, width), v.load(NEIGHBOUR_TAPS));
      const weight = v.div(isSound, v.affine(smoothed, 1, TINY));
      sum.accumulate(this.pooled(frames.scaled(v.sqrt(weight))).outerProducts());
      v.store(weights, v.add(v.load(weights), sumRows(v, weight, width)));
      v.store(counts, v.add(v.load(counts), sumRows(v, isSound, width)));
    }
    // The harmonic mean, which the pauses decide.
    this.noisePower = counts.map((count, bin) => count / (weights[bin] + TINY) + TINY);
    const v = vectors();
    const shape = sum.load(v).over(sum.load(v).trace());
    this.noise = new StoredCholesky(rows, width / pool);
    this.noise.store(cholesky(shape, loading, v.fill(width / pool, loading ** 2 / rows)));
    const channels = Array.from({ length: rows }, (_, channel) => v.maximum(shape.row(channel).data));
    this.soundingCount = channels.filter((power) => power > 0).length;
  }

  /**
   * The SNR in each of some segments' frames, as rows of bins, through a beam towards what they have in common that turns
   * away from what each group of `others` has.
   */
  beamSnrs(v: Vectors, segments: readonly number[], others: readonly (readonly number[])[]): Vector[] {
    const { iterations, rejection } = SIGNATURE_SETTINGS.beam;
    const noise = this.noise.load(v);
    const shapeOf = (group: readonly number[]) => {
      const sum = group
        .map((segment) => this.signature(this.segments[segment].load(v), noise).shape)
        .reduce((a, b) => a.plus(b));
      return sum.over(sum.trace());
    };
    const own = shapeOf(segments);
    const interference = others.reduce((sum, group) => sum.mix(1, shapeOf(group), rejection), own.times(0));
    const weights = cholesky(interference, 0, v.fill(own.width, 1))
      .solve(principalEigenvector(own, iterations))
      .normalised();
    return segments.map((segment) => {
      const frames = this.segments[segment].load(v);
      return this.snrOf(frames, this.unpooled(v, weights.adjointTimes(noise.whiten(this.pooled(frames))).powers()));
    });
  }

  /** From 0 to 1: how surely each bin of those frames holds more than noise. */
  presence(v: Vectors, segment: number): Vector {
    return presence(v, v.affine(this.snrOf(this.segments[segment].load(v)), 1 / SIGNATURE_SETTINGS.noiseMargin, 0));
  }

  /** For each two segments: 0 if they have nothing in common, and 1 if both hold one plane wave and nothing else. */
  similarities(): Float32Array[] {
    const count = this.segments.length;
    const similarities = Array.from({ length: count }, () => new Float32Array(count));
    if (this.soundingCount < 2) return similarities;
    const chance = 1 / this.soundingCount;
    const { width, pool } = this.band;
    const v = vectors();
    const noise = this.noise.load(v);
    const signatures = this.segments.map((segment) => {
      const [shape, mass] = [v.allocate((2 * segment.rows ** 2 * width) / pool), v.allocate(width / pool)];
      const frames = segment.load(v);
      const signature = this.signature(frames, noise);
      v.place(shape, 0, signature.shape.data);
      v.place(mass, 0, signature.mass);
      v.release(frames.data);
      return { shape, mass };
    });
    const leastOverlap = (SIGNATURE_SETTINGS.leastOverlap * width) / pool;
    for (let i = 0; i < count; i++) {
      for (let j = 0; j < i; j++) {
        const overlap = v.dot(signatures[i].mass, signatures[j].mass);
        const agreement = (v.dot(signatures[i].shape, signatures[j].shape) - chance * overlap) / (1 - chance);
        similarities[i][j] = similarities[j][i] = agreement / (overlap + leastOverlap);
      }
    }
    return similarities;
  }

  private snrOf(frames: Matrix, power = frames.powers()): Vector {
    const { v, width } = frames;
    return v.scaleBins(power, v.div(v.fill(width, 1), v.load(this.noisePower)), width);
  }

  /** In each pool of bins: how much was heard, from 0 to 1, and the whitened covariance with that as its trace. */
  private signature(frames: Matrix, noise: Cholesky): { shape: Matrix; mass: Vector } {
    const { v, width } = frames;
    const power = v.affine(frames.powers(), 1, TINY);
    const before = v.slice(power, -width, v.length(power));
    v.place(before, 0, v.slice(power, 0, width));
    const onset = v.div(power, v.add(power, before));
    const weights = v.mul(
      presence(v, v.affine(this.snrOf(frames, power), 1 / SIGNATURE_SETTINGS.noiseMargin, 0)),
      v.mul(onset, onset),
    );
    const weighted = this.pooled(frames.scaled(v.sqrt(v.div(weights, power))));
    const total = sumRows(v, weighted.powers(), weighted.width);
    const mass = v.div(total, v.affine(total, 1, SIGNATURE_SETTINGS.halfMass));
    const shape = noise.whiten(weighted).outerProducts();
    return { shape: shape.scaled(v.div(mass, v.affine(shape.trace(), 1, TINY))), mass };
  }

  /** Rows of pooled columns' powers, as rows of bins again. */
  private unpooled(v: Vectors, powers: Vector): Vector {
    const { pool } = this.band;
    const length = v.length(powers) / pool;
    const values = v.view(powers, pool * length);
    return v.load(values.map((_, bin) => values[(bin % pool) * length + Math.floor(bin / pool)]));
  }

  /** The bins of each pool become columns of one bin. */
  private pooled({ v, data, rows, width }: Matrix): Matrix {
    const { pool } = this.band;
    const length = v.length(data) / pool;
    const pooled = v.allocate(pool * length);
    for (let bin = 0; bin < pool; bin++) v.place(pooled, bin * length, v.strided(data, bin, pool, length));
    return new Matrix(v, pooled, rows, width / pool);
  }
}
