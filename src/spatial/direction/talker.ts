import { smoothingFactor } from '../../dsp/stage.js';
import { TINY, type Vector, type Vectors } from '../../kernels/vectors.js';
import { magnitudes } from '../phase-transform.js';
import type { Aperture } from './aperture.js';
import { type DirectionMethod, eraseMicrophone, normalised, phasesOf, principalVector } from './methods.js';

const BACKGROUND_SECONDS = 8;
/** Raises the background's diagonal, so that the microphones' own faint noise is not whitened into evidence. */
const LOADING = 0.01;
const NOVELTY_SECONDS = 0.023;
const NEIGHBOUR_TAPS = Float32Array.of(1 / 3, 1 / 3, 1 / 3);
/** A bin starts to count where its whitened power is above 1 by this much over the root of its dimensions. */
const NOVELTY_MARGIN = 1.4;
/** The weight of the other bins. It lets a steady source be found if it is alone. */
const LEAST_WEIGHT = 0.02;
/** A frequency counts half when this share of its frames was novel. */
const HALF_SHARE = 0.1;
/** A frequency counts by how far its eigenvalue exceeds 1: fully at `full`, and never with less than the weight `least`. */
const EXCESS = { full: 10, least: 0.01 };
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
  private readonly size: number;
  private readonly background: Float32Array;
  private readonly novelty: Float32Array;
  private frameCount = 0;

  constructor(
    private readonly aperture: Aperture,
    private readonly hopSeconds: number,
  ) {
    this.size = aperture.microphones.length;
    this.background = new Float32Array(2 * aperture.width * this.size ** 2);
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
    const dimensions = v.clamp(this.trace(v, v.choleskySolve(factor, background, size, width)), 0.5, size);
    const threshold = v.affine(v.div(v.fill(width, NOVELTY_MARGIN), v.sqrt(dimensions)), 1, 1);

    const memory = smoothingFactor(NOVELTY_SECONDS, this.hopSeconds);
    const taps = v.load(NEIGHBOUR_TAPS);
    const weights = v.allocate(count * width);
    let novelty = v.load(this.novelty);
    for (let frame = 0; frame < count; frame++) {
      const power = v.adjointProduct(
        v.slice(frames, frame * column, column),
        v.slice(solved, frame * column, column),
        size,
        width,
      );
      const whitened = v.div(v.slice(power, 0, width), dimensions);
      novelty = v.mix(novelty, memory, v.convolve(v.extend(whitened, 1), taps), 1 - memory);
      v.place(weights, frame * width, v.clamp(v.sub(novelty, threshold), LEAST_WEIGHT, 1));
    }
    v.store(this.novelty, novelty);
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
    const weights = v.mul(activity, v.clamp(excess, EXCESS.least, 1));
    const phases = phasesOf(v, normalised(v, mapped, width), width, FAINT);
    return v.scaleBins(v.outerProducts(phases, size, width), weights, width);
  }

  erase(microphone: number): void {
    eraseMicrophone(this.background, microphone, this.aperture);
  }

  reset(): void {
    this.background.fill(0);
    this.novelty.fill(1);
    this.frameCount = 0;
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
