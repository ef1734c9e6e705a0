import { powerToDb } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { CELL_SECONDS, type ChannelCheckSettings, cellsIn } from './settings.ts';

/** The smoothed powers are not steady enough for a floor before this many cells. */
const SETTLING_CELLS = 3;
/** A channel that starts as digital silence may be gated, and never show its floor. That is put so far under its first sound. */
const GATED_FLOOR = 1e-3;
/** A vowel has at least this share of its power in the first band, where white noise and timecode have less. */
const DULL_SHARE = 0.2;
/** In a hiss, the last band is at least this dense beside the first. */
const ROUGH_DENSITY = 0.5;
/** A voice in hiss raises the low bands this much further than the last. */
const VOICED_RISE_RATIO = 4;

/** What one channel holds just now, told from its bands' rise over their noise floors. It knows of no other channel. */
export class Activity {
  /** The level of all the bands, and of the last. */
  levelDb = 0;
  trebleDb = 0;
  /** The highest rise of any band over its floor. */
  riseDb = 0;
  isActive = false;
  /** Active in the bands of a voice, and not as a hiss that sets in is. */
  isVoiced = false;
  /** The shape of the spectrum, whether it is steady or not. */
  isDull = false;
  isRough = false;
  private readonly settings: ChannelCheckSettings;
  private readonly binCounts: readonly number[];
  private readonly smoothing: number;
  private readonly powers: Float64Array;
  /** The least powers in the present stretch of `floorSeconds`, and in the one before it. */
  private readonly least: Float64Array;
  private readonly lastLeast: Float64Array;
  private cellCount = 0;
  private startsSilent = false;

  constructor(settings: ChannelCheckSettings, binCounts: readonly number[]) {
    this.settings = settings;
    this.binCounts = binCounts;
    this.smoothing = smoothingFactor(settings.smoothingSeconds, CELL_SECONDS);
    this.powers = new Float64Array(binCounts.length);
    this.least = this.powers.map(() => Number.POSITIVE_INFINITY);
    this.lastLeast = this.least.slice();
  }

  /** Notes a constant cell beside channels that have sound. */
  skip(): void {
    this.startsSilent ||= this.cellCount === 0;
  }

  /** Takes the bands' powers in a cell that is not constant. */
  update(bands: Float32Array): void {
    const { powers, least, lastLeast, binCounts, settings } = this;
    const top = powers.length - 1;
    const rate = Math.max(1 - this.smoothing, 1 / ++this.cellCount);
    if (this.cellCount % cellsIn(settings.floorSeconds) === 0) {
      lastLeast.set(least);
      least.fill(Number.POSITIVE_INFINITY);
    }
    if (this.cellCount === 1 && this.startsSilent)
      for (let band = 0; band <= top; band++) lastLeast[band] = GATED_FLOOR * bands[band];
    let total = 0;
    let rise = 1;
    for (let band = 0; band <= top; band++) {
      powers[band] += rate * (bands[band] - powers[band]);
      if (this.cellCount >= SETTLING_CELLS) least[band] = Math.min(least[band], powers[band]);
      total += powers[band];
      rise = Math.max(rise, this.riseOf(band));
    }
    this.levelDb = powerToDb(total);
    this.trebleDb = powerToDb(powers[top]);
    this.riseDb = powerToDb(rise);
    this.isActive = this.riseDb > settings.activeDb;
    this.isDull = powers[0] > DULL_SHARE * total;
    this.isRough = powers[top] / binCounts[top] > (ROUGH_DENSITY * powers[0]) / binCounts[0];
    const lowRise = Math.max(this.riseOf(0), this.riseOf(1));
    this.isVoiced =
      this.isActive &&
      powerToDb(lowRise) > settings.activeDb &&
      (!this.isRough || lowRise > VOICED_RISE_RATIO * this.riseOf(top));
  }

  /** Takes the present sound for the floor, as it is once it is known to be a fault. */
  raiseFloor(): void {
    this.least.set(this.powers);
    this.lastLeast.set(this.powers);
  }

  private riseOf(band: number): number {
    return this.powers[band] / Math.min(this.least[band], this.lastLeast[band]);
  }
}
