import { type ChannelCheckSettings, cellsIn } from './settings.ts';

/** The means of a few cells can be large and alike by chance, so both limits start higher, by so many cells' worth. */
const CAUTION_CELLS = 20;
const MIN_CELLS = 3;

/** A channel's DC offset. A high-pass filter would shift the phase of every channel, with an offset or without. */
export class Offset {
  /** 0 until the channel is seen to have one. */
  value = 0;
  /** Cells so far that were not constant. */
  cellCount = 0;
  private readonly settings: ChannelCheckSettings;
  /** The mean and the variance of the cells' means. */
  private mean = 0;
  private variance = 0;
  private power = 0;

  constructor(settings: ChannelCheckSettings) {
    this.settings = settings;
  }

  /** Takes a cell's mean, and its power without that. */
  update(mean: number, power: number): void {
    if (power === 0) return;
    const { offsetShare, offsetDeviations, offsetSeconds } = this.settings;
    const rate = 1 / Math.min(++this.cellCount, cellsIn(offsetSeconds));
    const deviation = mean - this.mean;
    this.mean += rate * deviation;
    this.variance = (1 - rate) * (this.variance + rate * deviation ** 2);
    this.power += rate * (power - this.power);
    const limit = Math.max(offsetShare * Math.sqrt(this.power), offsetDeviations * Math.sqrt(this.variance));
    const isSeen = this.cellCount >= MIN_CELLS && Math.abs(this.mean) > limit * (1 + CAUTION_CELLS / this.cellCount);
    if (this.value !== 0 || isSeen) this.value = this.mean;
  }
}
