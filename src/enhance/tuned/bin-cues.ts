import { type Cepstra, CepstralRecursion, type CepstralSmoothing } from '../../cepstrum/recursion.js';
import { toCepstrum } from '../../cepstrum/transform.js';
import type { StftLayout } from '../../dsp/stft.js';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.js';
import type { VectorFrame } from '../vector-estimator.js';

/** Above this, harmonics are too blurred to be worth telling from their neighbours. */
const TOP_HZ = 4000;
/** Above this, cepstral smoothing adds nothing to the other cues. */
const SMOOTHED_TOP_HZ = 2000;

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

/** What tells the low bins of one band apart. */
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
  private readonly smoothedCount: number;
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
    const { sampleRate, binHz } = layout;
    // The lowest sub-band that holds the smoothed bins (Gerkmann 2010, section 3.2.3).
    this.recursion = new CepstralRecursion(
      layout,
      SMOOTHING,
      2 ** Math.floor(Math.log2(sampleRate / 2 / SMOOTHED_TOP_HZ)),
    );
    this.cepstra = this.recursion.cepstra;
    this.smoothedCount = Math.floor(SMOOTHED_TOP_HZ / binHz) + 1;
    this.frequencies = new Kept(new Float32Array(Math.floor(TOP_HZ / binHz) + 1).map((_, bin) => bin * binHz));
  }

  read(v: Vectors, frame: VectorFrame): BinCues {
    const { recursion, cepstra, frequencies } = this;
    const snr = v.logAffine(v.slice(frame.posteriorSnr, 0, frequencies.length), 1, 1);
    const cepstrum = toCepstrum(v, v.slice(snr, 0, cepstra.after.length));
    const smoothed = v.cosineTransform(recursion.average(v, cepstrum, recursion.adapt(v, cepstrum, frame.f0)));
    const { period } = recursion.pitchBins;
    const f0 = period && cepstra.rate / period;
    const comb = f0
      ? v.interpolate(v.recall(this.comb), v.affine(v.recall(frequencies), STEPS_PER_HARMONIC / f0, 0))
      : undefined;
    return { snr, smoothedSnr: v.slice(smoothed, 0, this.smoothedCount), comb, f0 };
  }

  reset(): void {
    this.recursion.reset();
  }
}
