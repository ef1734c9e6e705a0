import type { Vector, Vectors } from '../kernels/vectors.ts';

/** Above this, all frequencies share the last band. */
const TOP_HZ = 8000;

/** Bands over the bins of a transform, equally wide in the square root of frequency. */
export class Bands {
  readonly count: number;
  private readonly width: number;
  private readonly edges: Float32Array;
  /** The bands' centres, between the two ends. */
  private readonly knots: Float32Array;

  constructor(count: number, sampleRate: number, fftSize: number) {
    const topBin = (Math.min(TOP_HZ, sampleRate / 2) * fftSize) / sampleRate;
    const binAt = (place: number) => topBin * ((place + 1) / (count + 1)) ** 2;
    this.count = count;
    this.width = fftSize / 2 + 4;
    this.edges = Float32Array.of(...Array.from({ length: count }, (_, edge) => Math.round(binAt(edge))), fftSize / 2);
    this.knots = Float32Array.of(0, ...Array.from({ length: count }, (_, band) => binAt(band + 0.5)), this.width);
  }

  sums(v: Vectors, bins: Vector): Vector {
    return v.sumsBetween(bins, v.load(this.edges));
  }

  /** A value for each bin, on straight lines between the bands' centres. */
  spread(v: Vectors, bands: Vector): Vector {
    const held = v.concat(v.concat(v.slice(bands, 0, 1), bands), v.slice(bands, this.count - 1, 1));
    return v.polyline(v.load(this.knots), held, 0, this.width);
  }
}
