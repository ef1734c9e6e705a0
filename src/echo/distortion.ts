import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

/**
 * The loudspeaker's curve, as a polynomial ahead of the linear path (a Hammerstein model), whose weights are found by
 * recursive least squares (Stenger and Kellermann 2000).
 */
export class Distortion {
  readonly orders: readonly number[];
  private readonly settings: EchoSettings;
  private readonly memory: number;
  /** The weights of the powers of the playback over its highest peak so far. */
  private readonly weights: Float64Array;
  private readonly information: Float64Array[];
  private readonly system: Float64Array[];
  private peak = 0;

  constructor(settings: EchoSettings, { stepSeconds }: EchoGrid) {
    this.settings = settings;
    this.orders = settings.distortionOrders;
    this.memory = smoothingFactor(settings.distortionSeconds, stepSeconds);
    this.weights = new Float64Array(this.orders.length);
    this.information = this.orders.map(() => new Float64Array(this.orders.length));
    this.system = this.orders.map(() => new Float64Array(this.orders.length + 1));
  }

  /** What the loudspeaker makes of some samples. */
  apply(v: Vectors, samples: Vector): Vector {
    const terms = this.terms(v, samples);
    return terms.reduce((sum, term, index) => v.mix(sum, 1, term, this.weights[index]), samples);
  }

  /** The terms of the polynomial, without their weights. */
  terms(v: Vectors, samples: Vector): Vector[] {
    const relative = v.clamp(v.affine(samples, this.peak > 0 ? 1 / this.peak : 0, 0), -1, 1);
    let [term, reached] = [samples, 1];
    return this.orders.map((order) => {
      for (; reached < order; reached++) term = v.mul(term, relative);
      return term;
    });
  }

  /** Takes the spectra of each term's echo, of the whole echo and of the error, all divided by the error's deviation. */
  learn(v: Vectors, termEchoes: Vector[], linear: Vector, error: Vector): void {
    // What a term has in common with the linear echo is the filter's to learn.
    const energy = v.dot(linear, linear) + TINY;
    const echoes = termEchoes.map((echo) => v.mix(echo, 1, linear, -v.dot(echo, linear) / energy));
    const { information, system, weights } = this;
    const count = weights.length;
    for (let row = 0; row < count; row++) {
      for (let column = 0; column < count; column++) {
        information[row][column] = this.memory * information[row][column] + v.dot(echoes[row], echoes[column]);
      }
      system[row].set(information[row]);
      system[row][row] += this.settings.distortionDeviation ** -2;
      system[row][count] = v.dot(echoes[row], error);
    }
    eliminate(system);
    for (let row = 0; row < count; row++) weights[row] += system[row][count] / system[row][row];
  }

  /** A polynomial runs wild beyond what it has seen, so it is stretched to a new peak, and trusted less. */
  follow(peak: number): void {
    if (peak <= this.peak) return;
    for (const row of this.information)
      for (let column = 0; column < row.length; column++) row[column] *= (this.peak / peak) ** 6;
    this.peak = peak;
  }
}

/** Makes a positive definite system diagonal, by Gauss-Jordan elimination. */
function eliminate(system: Float64Array[]): void {
  for (const [index, pivot] of system.entries()) {
    for (const row of system) {
      if (row === pivot) continue;
      const factor = row[index] / pivot[index];
      for (let column = index; column < row.length; column++) row[column] -= factor * pivot[column];
    }
  }
}
