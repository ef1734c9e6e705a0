import { powerToDb } from '../../dsp/decibels.js';
import type { StftLayout } from '../../dsp/stft.js';
import type { Vector, Vectors } from '../../kernels/vectors.js';
import type { Background } from './background.js';
import { TOP_HZ } from './grid.js';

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
  private readonly edges: number[];
  private readonly noise = new Float64Array(BAND_COUNT);
  private speechLevel = 0;

  constructor({ binHz }: StftLayout) {
    this.edges = EDGES_HZ.map((hz) => Math.floor(hz / binHz));
  }

  setBackground(v: Vectors, background: Background): void {
    const noise = v.recall(background.noise.power);
    let total = 0;
    for (let band = 0; band < BAND_COUNT; band++) {
      const power = this.sumOver(v, noise, band);
      this.noise[band] = power + 3e-5 * background.speechLevel;
      total += power;
    }
    this.speechLevel = background.speechLevel + total;
    this.headroomDb = powerToDb(this.speechLevel / total);
  }

  measure(v: Vectors, power: Vector): void {
    const { levels, speechLevel } = this;
    let total = 0;
    for (let band = 0; band < BAND_COUNT; band++) {
      const inBand = this.sumOver(v, power, band);
      levels[band] = 0.1 + inBand / this.noise[band];
      const beyondHum = Math.max(0, inBand - HUM_SHARE * this.noise[band]);
      levels[BAND_COUNT + band] = 1e-5 + beyondHum / speechLevel;
      total += beyondHum;
    }
    v.store(levels, v.affine(v.log(v.load(levels)), 0.25, 0));
    this.overall = 0.5 * Math.log(1e-4 + total / speechLevel);
  }

  private sumOver(v: Vectors, power: Vector, band: number): number {
    return v.sumRange(power, this.edges[band], this.edges[band + 1] - this.edges[band]);
  }
}
