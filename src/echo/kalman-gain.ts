import { dbToPower } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Bands } from './bands.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

/** What one step shows. Each is summed over the microphones, and has a value for each bin. */
export interface Observation {
  errorPower: Vector;
  echoPower: Vector;
  /** The real part of the error times the conjugate of the echo's estimate. */
  correlation: Vector;
  /** A row for each of the filter's partitions: the power of its playback, and of its weights. */
  playbackPowers: Vector;
  pathPowers: Vector;
}

/** A Hann window over half a transform keeps this share of a signal's power. */
const WINDOW_POWER = 3 / 16;
/** With that window and half-overlapping steps, about one bin in this many is independent. */
const BINS_PER_INDEPENDENT = 4;

/**
 * How far the echo path is in doubt in each partition and bin, and the step that follows from that: the diagonal Kalman
 * filter of Enzner and Vary (2006), in partitions as Kuech, Mabande and Enzner (2014) have it. All microphones share it.
 */
export class KalmanGain {
  /** In each band, the echo that remains over the echo that is removed. */
  readonly misalignment: Float32Array;
  /** Whether the last step saw the path change. */
  hasChanged = false;
  /** The inverse of the error's expected power in each bin, over the bins that one independent value fills. */
  readonly precision: Float32Array;
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly bands: Bands;
  /** The state error variance, in the rows of an observation. */
  private readonly variance: Float32Array;
  /** An unknown path's share of its power in each row. */
  private readonly profile: Float32Array;
  private readonly nearPower: Float32Array;
  /** In each band, the running sums of a regression of the error on the estimate. */
  private readonly products: Float32Array;
  private readonly squares: Float32Array;
  private readonly shares: Float32Array;
  /** Steps for which the path is still taken to be unknown. */
  private doubtingSteps = 0;
  private errorSum = 0;
  private playbackSum = 0;

  constructor(settings: EchoSettings, grid: EchoGrid, playbackCount: number) {
    const { sampleRate, fftSize, width, partitionCount, partitionLength } = grid;
    this.settings = settings;
    this.grid = grid;
    this.bands = new Bands(settings.bandCount, sampleRate, fftSize);
    this.variance = new Float32Array(partitionCount * playbackCount * width);
    const decay = dbToPower((-settings.decayDbPerSecond * partitionLength) / sampleRate);
    this.profile = this.variance.map(
      (_, index) => decay ** (partitionCount - 1 - Math.floor(index / (playbackCount * width))),
    );
    this.nearPower = new Float32Array(width);
    this.precision = new Float32Array(width);
    this.misalignment = new Float32Array(settings.bandCount);
    this.products = new Float32Array(settings.bandCount);
    this.squares = new Float32Array(settings.bandCount);
    this.shares = new Float32Array(settings.bandCount);
  }

  /** Takes all of the error for echo by an unknown path. */
  doubt(): void {
    this.doubtingSteps = 4;
    this.errorSum = this.playbackSum = 0;
  }

  /** The step for each row and bin: the weights change by this times the playback and the error. */
  update(v: Vectors, seen: Observation): Vector {
    const { settings } = this;
    const { stepSeconds } = this.grid;
    const memory = smoothingFactor(settings.nearSeconds, stepSeconds);
    const smoothed = v.mix(v.load(this.nearPower), memory, v.affine(seen.errorPower, 1, TINY), 1 - memory);
    v.store(this.nearPower, smoothed);
    const nearPower = v.max(smoothed, seen.errorPower);

    let variance = v.mix(v.load(this.variance), 1, seen.pathPowers, settings.processNoise * stepSeconds);
    variance = this.withChange(v, variance, seen, nearPower);
    if (this.doubtingSteps > 0) variance = this.withDoubt(v, variance, seen);
    const remaining = this.sumRows(v, v.mul(variance, seen.playbackPowers));
    const expected = v.mix(remaining, WINDOW_POWER * settings.stepA, nearPower, settings.stepB);
    const inverse = v.div(v.fill(this.grid.width, 1), expected);
    v.store(this.precision, v.affine(inverse, 1 / BINS_PER_INDEPENDENT, 0));
    const step = v.mul(variance, this.repeat(v, v.affine(inverse, 0.5, 0)));
    v.store(
      this.variance,
      v.mul(
        variance,
        v.affine(v.mul(step, seen.playbackPowers), -settings.stepD * WINDOW_POWER * settings.stepA * 2, 1),
      ),
    );

    const removed = this.bands.sums(v, this.sumRows(v, v.mul(seen.pathPowers, seen.playbackPowers)));
    v.store(this.misalignment, v.clamp(v.div(this.bands.sums(v, remaining), v.affine(removed, 1, TINY)), 0, 10));
    return step;
  }

  /**
   * Where the path has changed, the error holds the old estimate upside down, which no near talker's speech does. A
   * regression of −ρ means that a share of about 2ρ of the path is new.
   */
  private withChange(v: Vectors, variance: Vector, seen: Observation, nearPower: Vector): Vector {
    const { products, squares, shares, bands, settings } = this;
    const memory = smoothingFactor(settings.changeSeconds, this.grid.stepSeconds);
    v.store(products, v.mix(v.load(products), memory, bands.sums(v, v.div(seen.correlation, nearPower)), 1));
    v.store(squares, v.mix(v.load(squares), memory, bands.sums(v, v.div(seen.echoPower, nearPower)), 1));
    let score = 0;
    for (let band = 0; band < bands.count; band++) {
      const deviation = Math.sqrt((BINS_PER_INDEPENDENT * squares[band]) / 4 + TINY);
      score += products[band] / deviation / Math.sqrt(bands.count);
      shares[band] = Math.min(
        1,
        (settings.boost * Math.max(0, Math.abs(products[band]) - deviation)) / (squares[band] + TINY),
      );
    }
    this.hasChanged = Math.abs(score) > settings.changeDeviations;
    if (!this.hasChanged) return variance;
    const { width } = this.grid;
    const wholePath = v.smooth(this.sumRows(v, seen.pathPowers), v.fill(33, 1 / 33));
    const changed = v.mul(v.slice(wholePath, 0, width), bands.spread(v, v.load(shares)));
    return v.max(variance, v.mul(this.repeat(v, changed), v.load(this.profile)));
  }

  private withDoubt(v: Vectors, variance: Vector, seen: Observation): Vector {
    const profile = v.load(this.profile);
    this.doubtingSteps--;
    this.errorSum += v.sum(seen.errorPower) / WINDOW_POWER;
    this.playbackSum += v.dot(seen.playbackPowers, profile) + TINY;
    return v.max(variance, v.affine(profile, this.errorSum / this.playbackSum, 0));
  }

  private sumRows(v: Vectors, rows: Vector): Vector {
    const rowCount = this.variance.length / this.grid.width;
    return v.matrixProduct(v.fill(rowCount, 1), rows, rowCount);
  }

  private repeat(v: Vectors, row: Vector): Vector {
    return v.matrixProduct(v.fill(this.variance.length / this.grid.width, 1), row, 1);
  }
}
