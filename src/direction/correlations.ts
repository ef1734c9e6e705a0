import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Aperture } from './aperture.ts';

const LAGS_PER_PERIOD = 8;
const MIN_REACH = 12;

/** The cross-correlation of every pair of microphones, in the order of `pairsOf`, on one grid of lags. */
export class Correlations {
  private readonly aperture: Aperture;
  /** A row of `lagCount` values for each pair, with lag 0 in the middle. 1 means that all bins agree. */
  readonly values: Float32Array;
  readonly lagCount: number;
  private readonly reach: number;
  private readonly lagsPerSecond: number;
  /** Takes a cross-spectrum to its correlation. */
  private readonly transform: Float32Array;

  /** The lags reach `maxSeconds` to each side. */
  constructor(aperture: Aperture, maxSeconds: number) {
    this.aperture = aperture;
    const { microphones, firstBin, width, binHz, highHz } = aperture;
    this.reach = Math.max(MIN_REACH, Math.ceil(LAGS_PER_PERIOD * highHz * maxSeconds)) + 1;
    this.lagsPerSecond = (this.reach - 1) / maxSeconds;
    this.lagCount = 2 * this.reach + 1;
    this.values = new Float32Array((this.lagCount * microphones.length * (microphones.length - 1)) / 2);
    this.transform = new Float32Array(2 * width * this.lagCount);
    for (let bin = 0; bin < width; bin++) {
      for (let lag = 0; lag < this.lagCount; lag++) {
        const phase = (2 * Math.PI * (firstBin + bin) * binHz * (lag - this.reach)) / this.lagsPerSecond;
        this.transform[bin * this.lagCount + lag] = Math.cos(phase) / width;
        this.transform[(width + bin) * this.lagCount + lag] = Math.sin(phase) / width;
      }
    }
  }

  /** Fills `values` from a Hermitian matrix for each bin. */
  update(v: Vectors, crossSpectra: Vector): void {
    const entry = 2 * this.aperture.width;
    const size = this.aperture.microphones.length;
    const pairs = v.allocate((entry * size * (size - 1)) / 2);
    for (let column = 1; column < size; column++) {
      v.place(pairs, (entry * column * (column - 1)) / 2, v.slice(crossSpectra, entry * size * column, entry * column));
    }
    v.store(this.values, v.matrixProduct(pairs, v.load(this.transform), entry));
  }

  /** Where in `values` a pair's correlation stands for a sound that reaches its second microphone `seconds` later. */
  position(pair: number, seconds: number): number {
    return pair * this.lagCount + this.reach + seconds * this.lagsPerSecond;
  }

  /** Reads between the lags, on the parabola through the nearest three. */
  at(position: number): number {
    const { values } = this;
    const index = Math.round(position);
    const offset = position - index;
    const slope = (values[index + 1] - values[index - 1]) / 2;
    return values[index] + offset * (slope + offset * (values[index + 1] - values[index] - slope));
  }

  /** A pair's whole correlation. */
  of(pair: number): Float32Array {
    return this.values.subarray(pair * this.lagCount, (pair + 1) * this.lagCount);
  }
}
