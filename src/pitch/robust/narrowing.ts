import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';

/** A factor 1 − d + d cos θ that is deeper than this would leave lobes at the ends of the frame. */
const MAX_DEPTH = 0.65;

/**
 * Looks at the middle of a centred frame without leaving the frequency domain. Raised cosines narrow its Hann window to
 * about a shorter one, and each is a convolution of the spectrum with three taps.
 */
export class Narrowing {
  private readonly taps: Kept;

  /** The lengths are in samples: of the frame's Hann window, and of the one to imitate. */
  constructor({ fftSize, window }: StftLayout, fromLength: number, length: number) {
    const totalDepth = ((fftSize / length) ** 2 - (fftSize / fromLength) ** 2) / 2;
    const count = Math.ceil(totalDepth / MAX_DEPTH);
    const depth = totalDepth / count;
    // Scaled so that noise keeps its power.
    let taps = [Math.sqrt(window.length / length)];
    for (let factor = 0; factor < count; factor++) {
      const padded = [0, 0, ...taps, 0, 0];
      taps = padded.slice(2).map((above, tap) => (1 - depth) * padded[tap + 1] - (depth / 2) * (padded[tap] + above));
    }
    this.taps = new Kept(taps);
  }

  /** The power in each bin of a spectrum that is cut to `width` bins. A few at each end lack their neighbours. */
  power(v: Vectors, spectrum: Vector, width: number): Vector {
    const { taps } = this;
    const padded = v.slice(spectrum, -(taps.length >> 1), 2 * width + taps.length - 1);
    return v.norms(v.convolve(padded, v.recall(taps)), width);
  }
}
