import type { StftLayout } from '../../dsp/stft.js';
import type { Vector, Vectors } from '../../kernels/vectors.js';

/** A factor 1 − d + d cos θ that is deeper than this would leave lobes at the ends of the frame. */
const MAX_DEPTH = 0.65;

/**
 * Looks at the middle of a centred frame without leaving the frequency domain. Raised cosines narrow its Hann window to
 * about a shorter one, and each is a convolution of the spectrum with three taps.
 */
export class Narrowing {
  private readonly taps: Float32Array;

  constructor(
    private readonly layout: StftLayout,
    /** Samples of the Hann window to imitate, at most as many as the layout's. */
    readonly length: number,
  ) {
    const { fftSize, window } = layout;
    const totalDepth = ((fftSize / length) ** 2 - (fftSize / window.length) ** 2) / 2;
    const count = Math.ceil(totalDepth / MAX_DEPTH);
    const depth = totalDepth / count;
    // Scaled so that noise keeps its power.
    let taps = [Math.sqrt(window.length / length)];
    for (let factor = 0; factor < count; factor++) {
      const padded = [0, 0, ...taps, 0, 0];
      taps = padded.slice(2).map((above, tap) => (1 - depth) * padded[tap + 1] - (depth / 2) * (padded[tap] + above));
    }
    this.taps = Float32Array.from(taps);
  }

  /** The power in each bin. The lowest few lack their neighbours below 0 Hz. */
  power(v: Vectors, spectrum: Vector): Vector {
    const { taps, layout } = this;
    const padded = v.slice(spectrum, -(taps.length >> 1), 2 * layout.width + taps.length - 1);
    return v.power(v.convolve(padded, v.load(taps)), layout.fftSize);
  }
}
