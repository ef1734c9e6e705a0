import { type Cepstra, CepstralRecursion, type CepstralSmoothing } from '../../cepstrum/recursion.ts';
import { toCepstrum } from '../../cepstrum/transform.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { VectorFrame } from '../vector-estimator.ts';

/** Above these, each cue adds nothing to the others. */
const TOP_HZ = { snr: 8000, comb: 4000, smoothedSnr: 2000 };

/** The ranges of Gerkmann (2010, eq. 3.22), with a level that follows faster and a steadier fine structure. */
const SMOOTHING: CepstralSmoothing = {
  ranges: [
    { below: 0.00015, timeConstant: 0.013 },
    { below: 0.0012, timeConstant: 0.04 },
    { below: Number.POSITIVE_INFINITY, timeConstant: 1 },
  ],
  pitchTimeConstant: 0.01,
  recoveryTimeConstant: 0.4,
  voicingThreshold: 0.012,
};

const HARMONIC_COUNT = 64;
const STEPS_PER_HARMONIC = 8;
/** Below this share of the pitch there is no speech, and the comb is at its deepest. */
const LOWEST_HARMONIC = 0.6;
const EMPTY = -1.5;

/** What tells the bins of one band apart. */
export interface BinCues {
  /** log(1 + γ), as it is and after temporal cepstrum smoothing. */
  snr: Vector;
  smoothedSnr: Vector;
  /** 1 on a harmonic of the pitch and −1 between two. An unvoiced frame has none. */
  comb?: Vector;
  /** The frame's pitch, or else the cepstrum's own. */
  f0: number;
}

/** Reads a frame's `BinCues`. */
export class BinReader {
  readonly cepstra: Cepstra;
  private readonly recursion: CepstralRecursion;
  private readonly binCounts: Record<'snr' | 'smoothedSnr', number>;
  private readonly frequencies: Kept;
  /** Over the harmonic number. It ends on 0. */
  private readonly comb = new Kept(
    new Float32Array(HARMONIC_COUNT * STEPS_PER_HARMONIC + 2).map((_, step, { length }) => {
      const harmonic = step / STEPS_PER_HARMONIC;
      if (harmonic < LOWEST_HARMONIC) return EMPTY;
      return step < length - 1 ? Math.cos(2 * Math.PI * harmonic) : 0;
    }),
  );

  constructor(layout: StftLayout) {
    const { sampleRate, binHz, binCount } = layout;
    const binsUpTo = (hz: number) => Math.min(binCount, Math.floor(hz / binHz) + 1);
    // The lowest sub-band that holds the smoothed bins (Gerkmann 2010, section 3.2.3).
    this.recursion = new CepstralRecursion(
      layout,
      SMOOTHING,
      2 ** Math.floor(Math.log2(sampleRate / 2 / TOP_HZ.smoothedSnr)),
    );
    this.cepstra = this.recursion.cepstra;
    this.binCounts = { snr: binsUpTo(TOP_HZ.snr), smoothedSnr: binsUpTo(TOP_HZ.smoothedSnr) };
    this.frequencies = new Kept(new Float32Array(binsUpTo(TOP_HZ.comb)).map((_, bin) => bin * binHz));
  }

  read(v: Vectors, frame: VectorFrame): BinCues {
    const { recursion, cepstra, frequencies, binCounts } = this;
    const snr = v.logAffine(v.slice(frame.posteriorSnr, 0, binCounts.snr), 1, 1);
    const cepstrum = toCepstrum(v, v.slice(snr, 0, cepstra.after.length));
    const smoothed = v.cosineTransform(recursion.average(v, cepstrum, recursion.adapt(v, cepstrum, frame.f0)));
    const { period } = recursion.pitchBins;
    const f0 = period && cepstra.rate / period;
    const comb = f0
      ? v.interpolate(v.recall(this.comb), v.affine(v.recall(frequencies), STEPS_PER_HARMONIC / f0, 0))
      : undefined;
    return { snr, smoothedSnr: v.slice(smoothed, 0, binCounts.smoothedSnr), comb, f0 };
  }

  reset(): void {
    this.recursion.reset();
  }
}
