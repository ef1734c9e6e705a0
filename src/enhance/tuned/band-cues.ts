import { highPassWeights } from '../../dsp/high-pass.js';
import { smoothingFactor } from '../../dsp/stage.js';
import type { StftLayout } from '../../dsp/stft.js';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.js';
import type { PostFilterFrame } from '../estimator.js';
import type { Bands } from './bands.js';
import type { BinCues } from './bin-cues.js';

/** The neighbours, in bands, at which each cue is read. */
const NEIGHBOURS = {
  /** The SNR now, a frame ago, over the last tenth of a second, and over the last second. */
  now: [-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6],
  last: [-3, -1, 0, 1, 3],
  recent: [-2, 0, 2],
  usual: [0],
  /** The SNR after cepstral smoothing. */
  smoothed: [0],
  /** How much higher the SNR is on the pitch's harmonics than between them. */
  harmonic: [-2, 0, 2],
  /** The noise against the loud syllables. */
  noise: [0],
  /** The band's own number. */
  height: [0],
};
type CueName = keyof typeof NEIGHBOURS;
const NAMES = Object.keys(NEIGHBOURS) as CueName[];
const MARGIN = 6;
/** The cues that are the same for all bands follow the others. */
const OVERALL_COUNT = 10;

const LAST_SECONDS = 0.015;
const RECENT_SECONDS = 0.06;
const USUAL_SECONDS = 0.7;
const PEAK_SECONDS = 4;
const RUMBLE_HZ = 200;
/** Bands from and to: up to 1 kHz, up to 3.6 kHz, up to 8 kHz, and where the harmonics are plain. */
const LOW = [1, 11] as const;
const MIDDLE = [11, 23] as const;
const HIGH = [23, 32] as const;
const VOICE = [1, 16] as const;

/** What the gain network is told of each band. Each cue is scaled to lie within a few units of 0. */
export class BandCues {
  /** Where each input of the lowest band lies; those of the next band follow them. */
  readonly starts: Float32Array;
  private readonly rowLength: number;
  private readonly height: Kept;
  private readonly aboveRumble: Kept;
  private readonly memories: Kept[];
  private readonly overall = new Float32Array(OVERALL_COUNT);
  private readonly factors: number[];
  private readonly peakFactor: number;
  private peak = 0;

  constructor(
    private readonly layout: StftLayout,
    private readonly bands: Bands,
  ) {
    const { hopSeconds } = layout;
    const rowLength = bands.count + 2 * MARGIN;
    const rows = [...NAMES.map((name) => NEIGHBOURS[name]), ...new Array<number[]>(OVERALL_COUNT).fill([0])];
    this.rowLength = rowLength;
    this.starts = Float32Array.from(rows.flatMap((steps, row) => steps.map((step) => row * rowLength + MARGIN + step)));
    this.height = new Kept(new Float32Array(bands.count).map((_, band) => Math.min(band, HIGH[1]) / 10));
    this.aboveRumble = new Kept(highPassWeights(layout, RUMBLE_HZ, 2));
    this.factors = [LAST_SECONDS, RECENT_SECONDS, USUAL_SECONDS].map((seconds) => smoothingFactor(seconds, hopSeconds));
    this.memories = this.factors.map(() => new Kept(bands.count));
    this.peakFactor = smoothingFactor(PEAK_SECONDS, hopSeconds);
  }

  /** The next frame's rows, end to end. */
  describe(v: Vectors, { power, noise, f0 }: PostFilterFrame, { snr, smoothedSnr, comb }: BinCues): Vector {
    const { bands, memories, factors, overall, rowLength } = this;
    const level = v.dot(v.load(power), v.recall(this.aboveRumble)) + TINY;
    this.peak = Math.max(this.peakFactor * this.peak, level);
    const noiseAtCentres = v.interpolate(v.load(noise), v.recall(bands.centres));
    const now = v.affine(bands.pool(v, snr), 0.5, 0);
    const cues: Record<CueName, Vector> = {
      now,
      last: v.recall(memories[0]),
      recent: v.recall(memories[1]),
      usual: v.recall(memories[2]),
      smoothed: v.affine(bands.pool(v, smoothedSnr), 0.3, 0),
      harmonic: comb
        ? v.mix(bands.pool(v, v.mul(snr, comb)), 1.5, v.mul(now, bands.pool(v, comb)), -3)
        : v.fill(bands.count, 0),
      noise: v.affine(v.logAffine(noiseAtCentres, 1 / (this.layout.binHz * this.peak), 1e-11), 0.25, 3.5),
      height: v.recall(this.height),
    };
    overall[0] = f0 ? 1 : 0;
    overall[1] = f0 === undefined ? 1 : 0;
    overall[2] = f0 ? Math.log2(f0 / 160) : 0;
    overall[3] = 0.3 * Math.log(level / this.peak + 1e-5);
    overall[4] = meanOver(v, now, LOW);
    overall[5] = meanOver(v, now, MIDDLE);
    overall[6] = meanOver(v, now, HIGH);
    overall[7] = meanOver(v, cues.last, VOICE);
    overall[8] = meanOver(v, cues.usual, VOICE);
    overall[9] = meanOver(v, cues.harmonic, VOICE);
    const rows = v.allocate((NAMES.length + OVERALL_COUNT) * rowLength);
    for (let row = 0; row < NAMES.length; row++) v.place(rows, row * rowLength, v.extend(cues[NAMES[row]], MARGIN));
    v.place(rows, NAMES.length * rowLength, v.matrixProduct(v.load(overall), v.fill(rowLength, 1), 1));
    for (let index = 0; index < memories.length; index++) {
      v.keep(memories[index], v.mix(v.recall(memories[index]), factors[index], now, 1 - factors[index]));
    }
    return rows;
  }

  reset(): void {
    for (const memory of this.memories) memory.fill(0);
    this.peak = 0;
  }
}

function meanOver(v: Vectors, bands: Vector, range: readonly [from: number, to: number]): number {
  return v.sumRange(bands, range[0], range[1] - range[0]) / (range[1] - range[0]);
}
