import { powerToDb } from '../../dsp/decibels.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { Background } from './background.ts';
import { TOP_HZ } from './grid.ts';

const EDGES_HZ = [60, 350, 900, 2000, TOP_HZ];
export const BAND_COUNT = EDGES_HZ.length - 1;
/** The noise floor overstates background tones, so a band with less than this share of it holds nothing else. */
const HUM_SHARE = 0.5;

/** How loud a frame is in a few broad bands. */
export class BandLevels {
  /** For each band the log of its power against the noise, then for each against the talker's level. */
  readonly levels = new Float32Array(2 * BAND_COUNT);
  /** The log of all bands' power against the talker's level. */
  overall = 0;
  /** How far the talker's loud syllables lie above the noise. */
  headroomDb = 0;
  private readonly edges: Kept;
  private readonly noise = new Float64Array(BAND_COUNT);
  private speechLevel = 0;

  constructor({ binHz }: StftLayout) {
    this.edges = new Kept(EDGES_HZ.map((hz) => Math.floor(hz / binHz)));
  }

  setBackground(v: Vectors, background: Background): void {
    const noise = this.inBands(v, v.recall(background.noise.power));
    let total = 0;
    for (let band = 0; band < BAND_COUNT; band++) {
      this.noise[band] = noise[band] + 3e-5 * background.speechLevel;
      total += noise[band];
    }
    this.speechLevel = background.speechLevel + total;
    this.headroomDb = powerToDb(this.speechLevel / total);
  }

  measure(v: Vectors, power: Vector): void {
    const { levels, speechLevel } = this;
    const powers = this.inBands(v, power);
    let total = 0;
    for (let band = 0; band < BAND_COUNT; band++) {
      const beyondHum = Math.max(0, powers[band] - HUM_SHARE * this.noise[band]);
      levels[band] = 0.1 + powers[band] / this.noise[band];
      levels[BAND_COUNT + band] = 1e-5 + beyondHum / speechLevel;
      total += beyondHum;
    }
    v.store(levels, v.affine(v.log(v.load(levels)), 0.25, 0));
    this.overall = 0.5 * Math.log(1e-4 + total / speechLevel);
  }

  private inBands(v: Vectors, power: Vector): Float32Array {
    return v.view(v.sumsBetween(power, v.recall(this.edges)), BAND_COUNT);
  }
}
