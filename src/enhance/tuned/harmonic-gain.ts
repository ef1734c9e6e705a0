import type { StftLayout } from '../../dsp/stft.js';
import { type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import type { Estimator, PostFilterFrame } from '../estimator.js';
import { wiener } from '../gain-rules.js';

/** The natural logarithm by which the SNR rises on a harmonic and falls between two. */
const COMB_DEPTH = 1.5;
/** Harmonics blur as they rise, so the comb has half its depth here. */
const COMB_HZ = 2000;
const HARMONIC_COUNT = 40;
const STEPS_PER_HARMONIC = 8;
/** Below this share of the pitch, and in an unvoiced frame below RUMBLE_HZ, there is no speech. */
const LOWEST_HARMONIC = 0.7;
const RUMBLE_HZ = 80;
const EMPTY_DEPTH = 2.3;
/** The share of the SNR that is taken from the frame itself, which restores what smoothing has blurred. */
const INSTANT_SHARE = 0.3;

/** A Wiener gain that also uses the pitch to take noise from between and below the harmonics. */
export class HarmonicGain implements Estimator {
  private readonly gains: Float32Array;
  private readonly frequencies: Float32Array;
  private readonly depths: Float32Array;
  private readonly unvoicedEmphasis: Float32Array;
  /** The comb over the harmonic number. It ends on 0. */
  private readonly comb = new Float32Array(HARMONIC_COUNT * STEPS_PER_HARMONIC + 2).map((_, step, { length }) => {
    const harmonic = step / STEPS_PER_HARMONIC;
    if (harmonic < LOWEST_HARMONIC) return -EMPTY_DEPTH;
    return step < length - 1 ? COMB_DEPTH * Math.cos(2 * Math.PI * harmonic) : 0;
  });

  constructor({ binCount, binHz }: StftLayout) {
    this.gains = new Float32Array(binCount);
    this.frequencies = this.gains.map((_, bin) => bin * binHz);
    this.depths = this.frequencies.map((hz) => 1 / (1 + (hz / COMB_HZ) ** 2));
    this.unvoicedEmphasis = this.frequencies.map((hz) => (hz < RUMBLE_HZ ? Math.exp(-EMPTY_DEPTH) : 1));
  }

  estimate({ priorSnr, posteriorSnr, f0 }: PostFilterFrame): Float32Array {
    const v = vectors();
    const snr = v.mul(v.load(priorSnr), this.emphasis(v, f0));
    const first = wiener(v, snr);
    const instant = v.mul(v.mul(first, first), v.load(posteriorSnr));
    v.store(this.gains, wiener(v, v.mix(snr, 1 - INSTANT_SHARE, instant, INSTANT_SHARE)));
    return this.gains;
  }

  private emphasis(v: Vectors, f0: number | undefined): Vector {
    if (!f0) return v.load(this.unvoicedEmphasis);
    const steps = v.affine(v.load(this.frequencies), STEPS_PER_HARMONIC / f0, 0);
    return v.exp(v.mul(v.interpolate(v.load(this.comb), steps), v.load(this.depths)));
  }
}
