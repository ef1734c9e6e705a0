import { dbToPower } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Bands } from './bands.ts';
import { PathChange } from './path-change.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

/** What one step shows in each bin, summed over the microphones. */
export interface Observation {
  errorPower: Vector;
  echoPower: Vector;
  /** The real part of the error times the conjugate of the echo's estimate. */
  correlation: Vector;
  /** For each of the filter's rows, the power of its playback and of its weights. */
  playbackPowers: Vector;
  pathPowers: Vector;
}

/** A Hann window over half a transform keeps this share of a signal's power. */
export const WINDOW_POWER = 3 / 16;
/** That window spreads a bin over this many to each side. */
const WINDOW_REACH = 2;
/** With it, and with steps that overlap by half, about one bin in this many is independent. */
const BINS_PER_INDEPENDENT = 4;
/** A changed path has the old one's power only over many bins. */
const PATH_REACH = 16;

/**
 * How far the echo path is in doubt in each partition and bin, and the step that follows from that: the diagonal Kalman
 * filter of Enzner and Vary (2006), in partitions as Kuech, Mabande and Enzner (2014) have it. All microphones share it.
 */
export class KalmanGain {
  /** In each band, the power of the echo that remains over that of the playback. */
  readonly remainingGains: Float32Array;
  /** In each bin, the inverse of the error's expected power, over the bins that one independent value fills. */
  readonly precision: Float32Array;
  /** Whether the last step saw the path change. */
  hasChanged = false;
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly rowCount: number;
  private readonly bands: Bands;
  private readonly change: PathChange;
  /** The state error variance of each row. */
  private readonly variance: Float32Array;
  /** An unknown path's power in each row, over that in its first partition. */
  private readonly profile: Float32Array;
  private readonly nearPower: Float32Array;
  private readonly windowTaps = smoothingTaps(WINDOW_REACH);
  private readonly pathTaps = smoothingTaps(PATH_REACH);

  constructor(settings: EchoSettings, grid: EchoGrid, playbackCount: number) {
    const { sampleRate, fftSize, width, partitionCount, partitionLength, stepSeconds } = grid;
    this.settings = settings;
    this.grid = grid;
    this.rowCount = partitionCount * playbackCount;
    this.bands = new Bands(settings.bandCount, sampleRate, fftSize);
    this.change = new PathChange(settings, this.bands, stepSeconds);
    this.variance = new Float32Array(this.rowCount * width);
    const decay = dbToPower((-settings.decayDbPerSecond * partitionLength) / sampleRate);
    this.profile = this.variance.map((_, index) => decay ** Math.floor(index / (playbackCount * width)));
    this.nearPower = new Float32Array(width);
    this.precision = new Float32Array(width);
    this.remainingGains = new Float32Array(settings.bandCount);
  }

  /** Expects an unknown path, by which the microphones would have this power over the playback's. */
  restart(v: Vectors, powerRatio: number): void {
    v.store(this.variance, v.affine(v.load(this.profile), this.settings.headShare * powerRatio, 0));
    this.remainingGains.fill(powerRatio);
    this.change.reset();
  }

  /** The step for each row and bin: the weights change by this times the playback and the error. */
  update(v: Vectors, seen: Observation, newShare: number): Vector {
    const { settings, bands } = this;
    const { stepSeconds } = this.grid;
    const memory = smoothingFactor(settings.nearSeconds, stepSeconds);
    const smoothed = v.mix(v.load(this.nearPower), memory, v.affine(seen.errorPower, 1, TINY), 1 - memory);
    v.store(this.nearPower, smoothed);
    const nearPower = v.max(smoothed, seen.errorPower);

    let variance = v.mix(v.load(this.variance), 1, seen.pathPowers, settings.processNoise * stepSeconds);
    const remaining = this.remaining(v, variance, seen.playbackPowers);
    this.hasChanged = this.change.update(v, seen.correlation, seen.echoPower, remaining, nearPower);
    if (this.hasChanged) {
      const path = v.smooth(this.sumRows(v, seen.pathPowers), v.load(this.pathTaps));
      const changed = v.mul(path, bands.spread(v, v.load(this.change.shares)));
      variance = v.max(variance, v.mul(this.repeat(v, changed), v.load(this.profile)));
    }
    // No more echo can remain than the error holds.
    const bound = v.div(
      v.affine(bands.sums(v, nearPower), settings.maxRemainingRatio, 0),
      v.affine(bands.sums(v, remaining), 1, TINY),
    );
    const shrunk = v.sqrt(v.clamp(bound, 0, 1));
    if (v.sum(shrunk) < bands.count) variance = v.mul(variance, this.repeat(v, bands.spread(v, shrunk)));

    const [step, inverse] = this.step(v, variance, seen.playbackPowers, nearPower, newShare);
    v.store(this.precision, v.affine(inverse, 1 / BINS_PER_INDEPENDENT, 0));
    this.assess(v, seen.playbackPowers, seen.pathPowers);
    return step;
  }

  /** Sets the remaining gains for a step's playback. They depend on which bins of each band it fills. */
  assess(v: Vectors, playbackPowers: Vector, pathPowers: Vector): void {
    const inBands = (powers: Vector) => this.bands.sums(v, this.remaining(v, powers, playbackPowers));
    const left = inBands(v.mix(v.load(this.variance), 1, pathPowers, this.settings.leakShare));
    v.store(this.remainingGains, v.div(left, v.affine(inBands(v.load(this.profile)), 1, TINY)));
  }

  /** The step for data that has been seen before. */
  reuse(v: Vectors, errorPower: Vector, playbackPowers: Vector): Vector {
    return this.step(
      v,
      v.load(this.variance),
      playbackPowers,
      v.affine(errorPower, 1, TINY),
      this.settings.reusedShare,
    )[0];
  }

  /** Powers as the errors' window spreads them. */
  spread(v: Vectors, powers: Vector): Vector {
    return v.smooth(powers, v.load(this.windowTaps));
  }

  /** The step, and the inverse of the error's expected power. The variance falls by `newShare` of what a step teaches. */
  private step(
    v: Vectors,
    variance: Vector,
    playbackPowers: Vector,
    nearPower: Vector,
    newShare: number,
  ): [Vector, Vector] {
    const remaining = this.remaining(v, variance, playbackPowers);
    const expected = v.max(remaining, this.spread(v, v.add(remaining, nearPower)));
    const inverse = v.div(v.fill(this.grid.width, 1), expected);
    const step = v.mul(variance, this.repeat(v, v.affine(inverse, 0.5, 0)));
    v.store(this.variance, v.mul(variance, v.affine(v.mul(step, playbackPowers), -newShare * WINDOW_POWER, 1)));
    return [step, inverse];
  }

  /** The power that paths of some variance leave in the error. */
  private remaining(v: Vectors, variance: Vector, playbackPowers: Vector): Vector {
    return v.matrixProduct(v.fill(this.rowCount, WINDOW_POWER), v.mul(variance, playbackPowers), this.rowCount);
  }

  private sumRows(v: Vectors, rows: Vector): Vector {
    return v.matrixProduct(v.fill(this.rowCount, 1), rows, this.rowCount);
  }

  private repeat(v: Vectors, row: Vector): Vector {
    return v.matrixProduct(v.fill(this.rowCount, 1), row, 1);
  }
}
