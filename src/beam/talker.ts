import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { DirectPath } from './direct-path.ts';
import type { BeamGrid } from './grid.ts';

/** Power iterations at each update. They go on from the last one's result, so two are enough. */
const ITERATIONS = 2;
/** An SNR below this is little evidence for a talker, and one above it counts by its logarithm. */
const EVIDENCE_KNEE = 3;

/** One place that speech has come from, and the distortionless beam towards it. */
export class Talker {
  private readonly grid: BeamGrid;
  readonly covariance: Float32Array;
  /** The transfer function to each channel, of unit length. */
  readonly steering: Float32Array;
  /** The SNR of the speech in each bin, summed over frames: the steering's eigenvalue. */
  private readonly strength: Float32Array;
  private readonly path: DirectPath;
  /** The beam is weightsᴴ x. */
  readonly weights: Float32Array;
  /** The reciprocal of the noise power in the beam. */
  private readonly whitening: Float32Array;
  /** How much better this beam has lately been than the current talker's. */
  lead = 0;
  /** The same frame by frame, against the best beam. */
  standing = 0;

  constructor(grid: BeamGrid) {
    this.grid = grid;
    this.covariance = grid.allocateMatrix();
    this.steering = grid.allocateVector();
    this.strength = new Float32Array(grid.width);
    this.path = new DirectPath(grid);
    this.weights = grid.allocateVector();
    this.whitening = new Float32Array(grid.width);
  }

  /** Starts from one microphone alone. */
  startAt(channel: number): void {
    for (const values of [this.steering, this.weights])
      values.fill(0).set(this.grid.bins, 2 * this.grid.width * channel);
  }

  /** A talker with this beam, and no speech yet. */
  successor(): Talker {
    const talker = new Talker(this.grid);
    talker.steering.set(this.steering);
    talker.weights.set(this.weights);
    talker.whitening.set(this.whitening);
    return talker;
  }

  /** The beam's spectrum in each of the frames. */
  beam(v: Vectors, frames: Vector): Vector {
    return this.grid.product(v, v.load(this.weights), frames);
  }

  /** Rows of the beam's power, over its noise. */
  snr(v: Vectors, power: Vector): Vector {
    return v.scaleBins(power, v.load(this.whitening), this.grid.width);
  }

  /** How strongly rows of the beam's power speak for this talker, on average. */
  evidence(v: Vectors, power: Vector): number {
    const { grid } = this;
    const logs = v.logAffine(this.snr(v, power), 1 / EVIDENCE_KNEE, 1);
    return (v.dot(v.load(grid.speechBand), grid.sumRows(v, logs)) * grid.width) / v.length(power);
  }

  /** Moves the steering towards the principal generalised eigenvector, the max-SNR beam (Warsitz and Haeb-Umbach 2007). */
  refine(v: Vectors, noiseFactor: Vector, covariance: Vector, reference: number): void {
    const { grid } = this;
    const seed = v.slice(v.load(grid.bins), -2 * grid.width * reference, this.steering.length);
    let steering = v.load(this.steering);
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      // The seed revives a bin that has been empty.
      let next = v.mix(grid.product(v, covariance, grid.solve(v, noiseFactor, steering)), 1, seed, 1e-9);
      let length = v.sqrt(v.norms(next, grid.width));
      v.store(this.strength, length);
      if (this.path.isKnown) {
        next = v.add(next, this.path.pull(v, noiseFactor, steering));
        length = v.sqrt(v.norms(next, grid.width));
      }
      steering = grid.divideBins(v, next, length);
    }
    v.store(this.steering, steering);
  }

  fitPath(v: Vectors, reference: number): void {
    this.path.fit(v, v.load(this.steering), v.load(this.strength), reference);
  }

  /**
   * Sets the MVDR weights. The beam takes the reference microphone's phase, and the mean magnitude of all that are
   * present, which is free of the notches that a room cuts into any one of them.
   */
  aim(v: Vectors, noiseFactor: Vector, reference: number, presentCount: number): void {
    const { grid } = this;
    const { width } = grid;
    const steering = v.load(this.steering);
    const unscaled = grid.solve(v, noiseFactor, steering);
    const response = grid.response(v, steering, unscaled);
    const atReference = v.slice(steering, 2 * width * reference, 2 * width);
    const target = grid.divideBins(v, atReference, v.sqrt(v.affine(v.norms(atReference, width), presentCount, TINY)));
    v.store(this.weights, grid.divideBins(v, v.adjointProduct(target, unscaled, 1, width), response));
    v.store(this.whitening, v.affine(response, presentCount, 0));
  }

  forget(channel: number): void {
    for (const values of [this.covariance, this.steering]) this.grid.forget(values, channel);
    this.path.forget(channel);
  }
}
