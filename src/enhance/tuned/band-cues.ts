import { highPassWeights } from '../../dsp/high-pass.ts';
import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { VectorFrame } from '../vector-estimator.ts';
import type { Bands } from './bands.ts';

/** The rows of cues, and the neighbours, in bands, at which each is read. */
const NEIGHBOURS = {
  /** The SNR now, a frame ago, over the last tenth of a second, and over the last second. */
  now: [-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6],
  last: [-3, -1, 0, 1, 3],
  recent: [-2, 0, 2],
  usual: [0],
  /** The noise against the loud syllables. */
  noise: [0],
};
const MARGIN = 6;
/** The cues that are the same for all bands follow the others, and the band's own number comes last. */
const OVERALL_COUNT = 7;

/** The time constants of the rows `last`, `recent` and `usual`. */
const MEMORY_SECONDS = [0.015, 0.06, 0.7];
const SNR_SCALE = 0.4;
const PEAK_SECONDS = 4;
const RUMBLE_HZ = 200;
/** The edges, in bands, of the spans up to 1 kHz, up to 3.6 kHz and up to 8 kHz. */
const SPANS = [1, 11, 23, 32];

/** What the network is told of each band. Each cue is scaled to lie within a few units of 0. */
export class BandCues {
  private readonly layout: StftLayout;
  private readonly bands: Bands;
  /** Where each input of the lowest band lies; those of the next band follow them. */
  readonly starts: Float32Array;
  /** Of the rows that change from frame to frame. */
  readonly frameLength: number;
  /** The row that follows them. */
  readonly heights: Float32Array;
  private readonly rowLength: number;
  /** The band that each column of a row shows: mirrored in the lower margin, and the highest from there on. */
  private readonly columns: Kept;
  private readonly centres: Kept;
  private readonly spans: Kept;
  /** At low rates the last span is cut short. The bands that it lacks count as noise alone. */
  private readonly missingSum: number;
  private readonly aboveRumble: Kept;
  private readonly memories: Kept;
  /** Makes the next memories out of the row `now` and the last ones. */
  private readonly recursion: Kept;
  private readonly overall = new Float32Array(OVERALL_COUNT);
  private readonly peakFactor: number;
  private peak = 0;

  constructor(layout: StftLayout, bands: Bands) {
    this.layout = layout;
    this.bands = bands;
    const { hopSeconds } = layout;
    const rowLength = bands.count + 2 * MARGIN;
    const rows = [...Object.values(NEIGHBOURS), ...new Array<number[]>(OVERALL_COUNT + 1).fill([0])];
    const columns = Array.from({ length: rowLength }, (_, column) =>
      Math.min(Math.abs(column - MARGIN), bands.centres.length - 1),
    );
    this.rowLength = rowLength;
    this.starts = Float32Array.from(rows.flatMap((steps, row) => steps.map((step) => row * rowLength + MARGIN + step)));
    this.columns = new Kept(columns);
    this.centres = new Kept(columns.map((band) => bands.centres[band]));
    this.frameLength = (rows.length - 1) * rowLength;
    this.heights = Float32Array.from(columns, (band) => Math.min(band, SPANS[3]) / 10);
    const spans = SPANS.map((band) => Math.min(band, bands.count));
    this.spans = new Kept(spans.map((band) => MARGIN + band));
    this.missingSum = (SPANS[3] - spans[3]) * SNR_SCALE * Math.LN2;
    this.aboveRumble = new Kept(highPassWeights(layout, RUMBLE_HZ, 2));
    this.memories = new Kept(MEMORY_SECONDS.length * rowLength);
    this.recursion = new Kept(
      MEMORY_SECONDS.flatMap((seconds, row) => {
        const factor = smoothingFactor(seconds, hopSeconds);
        return [1 - factor, ...MEMORY_SECONDS.map((_, other) => (other === row ? factor : 0))];
      }),
    );
    this.peakFactor = smoothingFactor(PEAK_SECONDS, hopSeconds);
  }

  /** The next frame's rows, end to end. */
  describe(v: Vectors, frame: VectorFrame, f0: number): Vector {
    const { overall, rowLength } = this;
    const level = v.dot(frame.power, v.recall(this.aboveRumble)) + TINY;
    this.peak = Math.max(this.peakFactor * this.peak, level);
    const pooled = v.interpolate(this.bands.pool(v, frame.posteriorSnr), v.recall(this.columns));
    const now = v.affine(v.logAffine(pooled, 1, 1), SNR_SCALE, 0);
    const history = v.concat(now, v.recall(this.memories));
    v.keep(this.memories, v.matrixProduct(v.recall(this.recursion), history, MEMORY_SECONDS.length + 1));
    const noiseAtCentres = v.interpolate(frame.noise, v.recall(this.centres));
    const noise = v.affine(v.logAffine(noiseAtCentres, 1 / (this.layout.binHz * this.peak), 1e-11), 0.25, 3.5);

    const sums = v.sumsBetween(now, v.recall(this.spans));
    overall[0] = 0.1 * v.at(sums, 0);
    overall[1] = 0.1 * v.at(sums, 1);
    overall[2] = 0.1 * (v.at(sums, 2) + this.missingSum);
    overall[3] = f0 ? 1 : 0;
    overall[4] = frame.f0 === undefined ? 1 : 0;
    overall[5] = f0 ? Math.log2(f0 / 160) : 0;
    overall[6] = 0.3 * Math.log(level / this.peak + 1e-5);
    const everywhere = v.matrixProduct(v.load(overall), v.fill(rowLength, 1), 1);
    return v.concat(v.concat(history, noise), everywhere);
  }

  reset(): void {
    this.memories.fill(0);
    this.peak = 0;
  }
}
