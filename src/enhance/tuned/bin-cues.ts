import type { StftLayout } from '../../dsp/stft.js';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.js';
import type { PostFilterFrame } from '../estimator.js';

const HARMONIC_COUNT = 64;
const STEPS_PER_HARMONIC = 8;
/** Below this share of the pitch there is no speech, and the comb is at its deepest. */
const LOWEST_HARMONIC = 0.6;
const EMPTY = -1.5;
const LEAST_PRIOR_SNR = 0.03;

/** What tells the bins of one band apart. */
export interface BinCues {
  /** The logarithms of the a posteriori SNR, and of the a priori one from cepstral smoothing. */
  snr: Vector;
  smoothedSnr: Vector;
  /** 1 on a harmonic of the pitch and −1 between two. An unvoiced frame has none. */
  comb?: Vector;
}

/** Reads a frame's `BinCues`. */
export class BinReader {
  private readonly frequencies: Kept;
  /** Over the harmonic number. It ends on 0. */
  private readonly comb = new Kept(
    new Float32Array(HARMONIC_COUNT * STEPS_PER_HARMONIC + 2).map((_, step, { length }) => {
      const harmonic = step / STEPS_PER_HARMONIC;
      if (harmonic < LOWEST_HARMONIC) return EMPTY;
      return step < length - 1 ? Math.cos(2 * Math.PI * harmonic) : 0;
    }),
  );

  constructor({ binCount, binHz }: StftLayout) {
    this.frequencies = new Kept(new Float32Array(binCount).map((_, bin) => bin * binHz));
  }

  read(v: Vectors, { posteriorSnr, priorSnr, f0 }: PostFilterFrame): BinCues {
    return {
      snr: v.logAffine(v.load(posteriorSnr), 1, 1),
      smoothedSnr: v.logAffine(v.load(priorSnr), 1, LEAST_PRIOR_SNR),
      comb: f0
        ? v.interpolate(v.recall(this.comb), v.affine(v.recall(this.frequencies), STEPS_PER_HARMONIC / f0, 0))
        : undefined,
    };
  }
}
