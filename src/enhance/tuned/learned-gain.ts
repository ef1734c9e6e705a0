import { Network, type Weights } from '../../dsp/network.js';
import type { StftLayout } from '../../dsp/stft.js';
import { type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import type { Estimator, PostFilterFrame } from '../estimator.js';
import { BandCues } from './band-cues.js';
import { Bands } from './bands.js';
import { type BinCues, BinReader } from './bin-cues.js';

/** The network gives each band an offset and a weight for each of the `BinCues`. */
export const COEFFICIENT_COUNT = 4;
const MAX_LOG_SNR = 12;

/**
 * A Wiener gain whose log SNR is a weighted sum of the frame's own SNR, the cepstrally smoothed one and the pitch's comb.
 * A small network, which training/ fits, sets the weights band by band.
 */
export class LearnedGain implements Estimator {
  private readonly bands: Bands;
  private readonly reader: BinReader;
  private readonly cues: BandCues;
  private readonly network: Network;
  private readonly gains: Float32Array;

  constructor(layout: StftLayout, weights: Weights) {
    this.bands = new Bands(layout);
    this.reader = new BinReader(layout);
    this.cues = new BandCues(layout, this.bands);
    this.network = new Network(weights, this.cues.starts, this.bands.count);
    this.gains = new Float32Array(layout.binCount);
  }

  estimate(frame: PostFilterFrame): Float32Array {
    const v = vectors();
    const bins = this.reader.read(v, frame);
    const coefficients = this.network.apply(v, this.cues.describe(v, frame, bins));
    v.store(this.gains, gainsFrom(v, this.bands, coefficients, bins));
    return this.gains;
  }

  reset(): void {
    this.cues.reset();
  }
}

/** `coefficients` has a row of bands for the offset, and one for each cue. */
export function gainsFrom(v: Vectors, bands: Bands, coefficients: Vector, { snr, smoothedSnr, comb }: BinCues): Vector {
  let logSnr = spreadRow(v, bands, coefficients, 0);
  logSnr = v.add(logSnr, v.mul(spreadRow(v, bands, coefficients, 1), snr));
  logSnr = v.add(logSnr, v.mul(spreadRow(v, bands, coefficients, 2), smoothedSnr));
  if (comb) logSnr = v.add(logSnr, v.mul(spreadRow(v, bands, coefficients, 3), comb));
  // The Wiener gain, from the logarithm of its SNR.
  return v.logistic(logSnr, MAX_LOG_SNR);
}

function spreadRow(v: Vectors, bands: Bands, rows: Vector, row: number): Vector {
  return bands.spread(v, v.slice(rows, row * bands.count, bands.count));
}
