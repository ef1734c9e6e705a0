import type { Vectors } from '../kernels/vectors.ts';
import type { Matrix } from '../linalg/matrix.ts';
import type { Aperture } from './aperture.ts';
import { Correlations } from './correlations.ts';
import { type Bearing, DirectionSearch } from './search.ts';

/** A direction, and how well the audio supports it. */
export interface FoundDirection extends Bearing {
  /** From 0 to 1: how much of the band supports it. Compare strengths within one method and one array only. */
  strength: number;
}

/** Turns cross-spectra into a direction, with those microphones that have anything in them. */
export class Scanner {
  private readonly aperture: Aperture;
  readonly correlations: Correlations;
  /** Which microphones the last scan could use. */
  used: boolean[] = [];
  private search?: DirectionSearch;

  /** The correlations reach `maxSeconds` to each side. */
  constructor(aperture: Aperture, maxSeconds = aperture.spanSeconds) {
    this.aperture = aperture;
    this.correlations = new Correlations(aperture, maxSeconds);
  }

  /** Gives nothing if fewer than two microphones had sound. */
  scan({ v, data: crossSpectra }: Matrix): FoundDirection | undefined {
    const { microphones, width } = this.aperture;
    const diagonalStep = 2 * width * (microphones.length + 1);
    const used = microphones.map((_, index) => v.sumRange(crossSpectra, index * diagonalStep, width) > 0);
    if (used.some((isUsed, index) => isUsed !== this.used[index])) {
      this.used = used;
      this.search =
        used.filter(Boolean).length < 2 ? undefined : new DirectionSearch(this.aperture, used, this.correlations);
    }
    this.correlations.update(v, crossSpectra);
    return this.rescan(v);
  }

  /** Searches the correlations as they stand. */
  rescan(v: Vectors): FoundDirection | undefined {
    return this.search && { ...this.search.find(v), strength: Math.max(0, this.search.score) };
  }
}
