import type { Cepstra } from '../../cepstrum/recursion.ts';
import { CoarseNetwork } from '../../dsp/coarse-network.ts';
import type { Weights } from '../../dsp/network.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../../kernels/vectors.ts';
import { VectorEstimator, type VectorFrame } from '../vector-estimator.ts';
import { BandCues } from './band-cues.ts';
import { Bands } from './bands.ts';
import { type BinCues, BinReader } from './bin-cues.ts';

/** The network gives each band an offset and a weight for each of the `BinCues`. */
export const COEFFICIENT_COUNT = 4;
export const MAX_LOG_SNR = 12;

/**
 * An a priori SNR whose logarithm is a weighted sum of the frame's own SNR, the cepstrally smoothed one and the pitch's
 * comb. A small network, which training/ fits, sets the weights band by band.
 */
export class LearnedSnr extends VectorEstimator {
  readonly cepstra: Cepstra;
  private readonly bands: Bands;
  private readonly reader: BinReader;
  private readonly cues: BandCues;
  private readonly network: CoarseNetwork;

  constructor(layout: StftLayout, weights: Weights) {
    super(layout);
    this.bands = new Bands(layout);
    this.reader = new BinReader(layout);
    this.cepstra = this.reader.cepstra;
    this.cues = new BandCues(layout, this.bands);
    this.network = new CoarseNetwork(weights, this.cues.starts, this.bands.count, this.cues.frameLength);
    const v = vectors();
    this.network.setSlowInputs(v, v.load(this.cues.heights));
  }

  apply(v: Vectors, frame: VectorFrame): Vector {
    const bins = this.reader.read(v, frame);
    const coefficients = this.network.apply(v, this.cues.describe(v, frame, bins.f0));
    return v.expWithin(logSnrFrom(v, this.bands, coefficients, bins), -MAX_LOG_SNR, MAX_LOG_SNR);
  }

  reset(): void {
    this.reader.reset();
    this.cues.reset();
  }
}

/** `coefficients` has a row of bands for the offset, and one for each cue. Above the cues' bins there is the offset alone. */
export function logSnrFrom(v: Vectors, bands: Bands, coefficients: Vector, cues: Omit<BinCues, 'f0'>): Vector {
  const logSnr = bands.spread(v, coefficients, 0, bands.binCount);
  addCue(v, bands, coefficients, 1, cues.snr, logSnr);
  addCue(v, bands, coefficients, 2, cues.smoothedSnr, logSnr);
  if (cues.comb) addCue(v, bands, coefficients, 3, cues.comb, logSnr);
  return logSnr;
}

function addCue(v: Vectors, bands: Bands, coefficients: Vector, row: number, cue: Vector, sum: Vector): void {
  v.place(sum, 0, v.multiplyAdd(cue, bands.spread(v, coefficients, row, v.length(cue)), sum));
}
