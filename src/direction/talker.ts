import { magnitudes } from '../dsp/phase-transform.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Aperture } from './aperture.ts';
import { eraseMicrophone, normalised, phasesOf, principalVector } from './matrices.ts';
import type { DirectionMethod } from './methods.ts';

const BACKGROUND_SECONDS = 8;
/** Raises the background's diagonal, so that the microphones' own faint noise is not whitened into evidence. */
const LOADING = 0.01;
/** The background changes slowly, so its dimensions are counted only this often once it has settled. */
const DIMENSIONS_SECONDS = 1;
const NOVELTY_SECONDS = 0.023;
/** Only what rises above the echo of the last peak counts, for that is the direct sound. This is how the echo fades. */
const ECHO_SECONDS = 0.1;
const NEIGHBOUR_TAPS = Float32Array.of(1 / 3, 1 / 3, 1 / 3);
/** A bin starts to count where its whitened power is above 1 by this much over the root of its dimensions. */
const NOVELTY_MARGIN = 1.4;
/** The weight of the other bins. It lets a steady source be found if it is alone. */
const LEAST_WEIGHT = 0.02;
/** A frequency counts half when this share of its frames was novel. */
const HALF_SHARE = 0.1;
/** A frequency counts by how far its eigenvalue exceeds 1: fully at `full`, and never with less than the weight `least`. */
const EXCESS = { full: 20, least: 0.005 };
/** Where echo leaves the eigenvalues close together, starting from C's own principal vector favours the direct sound. */
const ITERATIONS = { start: 3, whitened: 10 };
/** Microphones this far under the others' power count less. */
const FAINT = 1e-5;

/**
 * Points at a talker, even beside a louder machine. Each bin is whitened by its long-term covariance R, which gives every
 * steady source the same weight whatever its level and coherence. The bins that still stand out make a covariance C, and the
 * principal eigenvector of CR⁻¹ is the transfer function of what comes and goes, free of the noise's pull.
 */
export class TalkerMethod implements DirectionMethod {
  private readonly aperture: Aperture;
  private readonly hopSeconds: number;
  private readonly size: number;
  private readonly background: Float32Array;
  private readonly novelty: Float32Array;
  private readonly echo: Float32Array;
  /** Speech has more of its power at low frequencies than clatter has. */
  private readonly speechWeights: Float32Array;
  /** The mean whitened power of each bin: the microphones, less the dimensions that the loading covers. */
  private readonly dimensions: Float32Array;
  private dimensionsDue = 0;
  private frameCount = 0;

  constructor(aperture: Aperture, hopSeconds: number) {
    this.aperture = aperture;
    this.hopSeconds = hopSeconds;
    this.size = aperture.microphones.length;
    this.background = new Float32Array(2 * aperture.width * this.size ** 2);
    this.speechWeights = Float32Array.from({ length: aperture.width }, (_, bin) =>
      Math.sqrt(aperture.firstBin / (aperture.firstBin + bin)),
    );
    this.dimensions = new Float32Array(aperture.width);
    this.echo = new Float32Array(aperture.width);
    this.novelty = new Float32Array(aperture.width).fill(1);
  }

  /** The sum of the weighted outer products, then the sum of the weights. */
  statistics(v: Vectors, frames: Vector): Vector {
    const { size } = this;
    const { width } = this.aperture;
    const column = 2 * width * size;
    const count = v.length(frames) / column;
    const background = this.learnBackground(v, frames, count);
    const factor = this.factorise(v, background);
    const solved = v.choleskySolve(factor, frames, size, width);
    if (this.frameCount >= this.dimensionsDue) {
      v.store(this.dimensions, v.clamp(this.trace(v, v.choleskySolve(factor, background, size, width)), 0.5, size));
      this.dimensionsDue = this.frameCount + Math.min(this.frameCount / 2, DIMENSIONS_SECONDS / this.hopSeconds);
    }
    const dimensions = v.load(this.dimensions);
    const weights = v.allocate(count * width);
    for (let frame = 0; frame < count; frame++) {
      const [given, whitened] = [v.slice(frames, frame * column, column), v.slice(solved, frame * column, column)];
      const power = v.slice(v.adjointProduct(given, whitened, size, width), 0, width);
      v.place(weights, frame * width, this.weigh(v, v.div(power, dimensions), dimensions));
    }
    const products = v.outerProducts(v.scaleBins(frames, v.sqrt(weights), width), size, width);
    return v.concat(products, v.matrixProduct(v.fill(count, 1), weights, count));
  }

  crossSpectra(v: Vectors, statistics: Vector, frameCount: number): Vector {
    const { size } = this;
    const { width } = this.aperture;
    const { length } = this.background;
    const mass = v.slice(statistics, length, width);
    const novel = v.scaleBins(v.slice(statistics, 0, length), v.div(v.fill(width, 1), mass), width);
    const factor = this.factorise(v, v.load(this.background));
    let mapped = principalVector(v, novel, size, width, ITERATIONS.start);
    for (let turn = 0; turn < ITERATIONS.whitened; turn++) {
      mapped = v.adjointProduct(novel, v.choleskySolve(factor, normalised(v, mapped, width), size, width), size, width);
    }
    const excess = v.affine(magnitudes(v, mapped, width), 1 / EXCESS.full, -1 / EXCESS.full);
    const activity = v.div(mass, v.affine(mass, 1, HALF_SHARE * frameCount));
    const weights = v.mul(v.mul(activity, v.clamp(excess, EXCESS.least, 1)), v.load(this.speechWeights));
    const phases = phasesOf(v, normalised(v, mapped, width), width, FAINT);
    return v.scaleBins(v.outerProducts(phases, size, width), weights, width);
  }

  erase(microphone: number): void {
    eraseMicrophone(this.background, microphone, this.aperture);
    this.dimensionsDue = 0;
  }

  reset(): void {
    this.background.fill(0);
    this.novelty.fill(1);
    this.echo.fill(0);
    this.dimensionsDue = 0;
    this.frameCount = 0;
  }

  /** How much each bin of a frame counts, given its whitened power, which is 1 on average. */
  private weigh(v: Vectors, whitened: Vector, dimensions: Vector): Vector {
    const power = v.smooth(whitened, v.load(NEIGHBOUR_TAPS));
    const memory = smoothingFactor(NOVELTY_SECONDS, this.hopSeconds);
    const novelty = v.mix(v.load(this.novelty), memory, power, 1 - memory);
    const margin = v.div(v.fill(this.aperture.width, NOVELTY_MARGIN), v.sqrt(dimensions));
    const prominence = v.clamp(v.affine(v.sub(novelty, margin), 1, -1), 0, 1);
    const echo = v.affine(v.load(this.echo), 1, TINY);
    const rise = v.clamp(v.affine(v.div(power, echo), 1, -1), 0, 1);
    v.store(this.novelty, novelty);
    v.store(this.echo, v.max(v.affine(echo, smoothingFactor(ECHO_SECONDS, this.hopSeconds), 0), power));
    return v.clamp(v.mul(prominence, rise), LEAST_WEIGHT, 1);
  }

  private learnBackground(v: Vectors, frames: Vector, count: number): Vector {
    this.frameCount += count;
    const rate = count / Math.min(this.frameCount, BACKGROUND_SECONDS / this.hopSeconds);
    const products = v.outerProducts(frames, this.size, this.aperture.width);
    const background = v.mix(v.load(this.background), 1 - rate, products, rate / count);
    v.store(this.background, background);
    return background;
  }

  /** A silent microphone gets a diagonal in proportion to the others', so that its inverse stays in range. */
  private factorise(v: Vectors, background: Vector): Vector {
    const floor = v.affine(this.trace(v, background), FAINT / this.size, TINY);
    return v.cholesky(background, this.size, this.aperture.width, LOADING, floor);
  }

  private trace(v: Vectors, matrix: Vector): Vector {
    const { width } = this.aperture;
    let sum = v.fill(width, 0);
    for (let row = 0; row < this.size; row++)
      sum = v.add(sum, v.slice(matrix, 2 * width * (this.size + 1) * row, width));
    return sum;
  }
}
