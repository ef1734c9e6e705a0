import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';

/** The bands are even on the mel scale, and this many lie below 8 kHz. */
const BANDS_TO_8_KHZ = 32;
const KNEE_HZ = 700;
const BANDS_PER_NEPER = BANDS_TO_8_KHZ / Math.log1p(8000 / KNEE_HZ);

/** Bands as wide as the ear's, the same at every sample rate but for the rounding to whole bins. */
export class Bands {
  /** Padded to the blocks in which a network works, with copies of the highest band. */
  readonly count: number;
  readonly binCount: number;
  /** The bin in the middle of each band. */
  readonly centres: readonly number[];
  private readonly knots: Kept;
  private readonly edges: Kept;
  private readonly widths: Kept;

  constructor({ binCount, binHz, sampleRate }: StftLayout) {
    const usedCount = Math.round(BANDS_PER_NEPER * Math.log1p(sampleRate / 2 / KNEE_HZ));
    const edges = Array.from({ length: usedCount + 1 }, (_, band) =>
      Math.min(binCount, 1 + Math.floor((KNEE_HZ * Math.expm1(band / BANDS_PER_NEPER)) / binHz)),
    );
    this.count = 8 * Math.ceil(usedCount / 8);
    this.binCount = binCount;
    this.edges = new Kept(edges);
    this.widths = new Kept(edges.slice(1).map((end, band) => end - edges[band]));
    this.centres = edges.slice(1).map((end, band) => (edges[band] + end - 1) / 2);
    this.knots = new Kept(this.centres);
  }

  /** The mean of each used band's bins. */
  pool(v: Vectors, bins: Vector): Vector {
    return v.div(v.sumsBetween(bins, v.recall(this.edges)), v.recall(this.widths));
  }

  /** A value for each of the first `binCount` bins, on straight lines between the bands' centres, from one row of bands. */
  spread(v: Vectors, rows: Vector, row: number, binCount: number): Vector {
    return v.polyline(v.recall(this.knots), rows, row * this.count, binCount);
  }
}
