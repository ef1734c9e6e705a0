import type { StftLayout } from '../../dsp/stft.js';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.js';

/** The bands are even on the mel scale, and this many lie below 8 kHz. */
const BANDS_TO_8_KHZ = 32;
const KNEE_HZ = 700;
const BANDS_PER_NEPER = BANDS_TO_8_KHZ / Math.log1p(8000 / KNEE_HZ);

const bandAt = (hz: number) => BANDS_PER_NEPER * Math.log1p(hz / KNEE_HZ);

/** Bands as wide as the ear's, the same at every sample rate. */
export class Bands {
  /** Padded to the blocks in which a network works, with copies of the highest band. */
  readonly count: number;
  /** The bin in the middle of each band. */
  readonly centres: Kept;
  /** Where each bin lies among the bands' centres. */
  private readonly places: Kept;
  private readonly starts: Kept;
  private readonly ends: Kept;
  private readonly widths: Kept;

  constructor({ binCount, binHz, sampleRate }: StftLayout) {
    const usedCount = Math.round(bandAt(sampleRate / 2));
    const edge = (band: number) => Math.min(binCount, 0.5 + (KNEE_HZ * Math.expm1(band / BANDS_PER_NEPER)) / binHz);
    this.count = 8 * Math.ceil(usedCount / 8);
    const starts = Array.from({ length: this.count }, (_, band) => edge(Math.min(band, usedCount - 1)));
    const ends = starts.map((_, band) => edge(Math.min(band + 1, usedCount)));
    this.places = new Kept(Array.from({ length: binCount }, (_, bin) => bandAt(bin * binHz) - 0.5));
    this.starts = new Kept(starts);
    this.ends = new Kept(ends);
    this.widths = new Kept(starts.map((start, band) => ends[band] - start));
    this.centres = new Kept(starts.map((start, band) => (start + ends[band] - 1) / 2));
  }

  /** The mean of each band's bins. They must be of like size, as logarithms are. */
  pool(v: Vectors, bins: Vector): Vector {
    const sums = v.runningSum(bins);
    const totals = v.sub(v.interpolate(sums, v.recall(this.ends)), v.interpolate(sums, v.recall(this.starts)));
    return v.div(totals, v.recall(this.widths));
  }

  /** A value for each bin, on straight lines between the bands' centres. */
  spread(v: Vectors, bands: Vector): Vector {
    return v.interpolate(bands, v.recall(this.places));
  }
}
