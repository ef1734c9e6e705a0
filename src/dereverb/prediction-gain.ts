import { smoothingFactor } from '../dsp/stage.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { DEREVERBERATION_SETTINGS } from './settings.ts';

const DB_PER_NEPER = 10 / Math.LN10;

/** How much a band's filter takes off frames that it has not been fitted to. */
export class PredictionGain {
  private readonly inputCount: number;
  /** The mean ratio of input to error power that the filter would give if it had been fitted to endless sound. */
  potentialDb = 0;
  private weight = DEREVERBERATION_SETTINGS.gain.priorSeconds;
  /** Of the sound that the filter was fitted to. */
  fittedSeconds = 0;

  constructor(inputCount: number) {
    this.inputCount = inputCount;
  }

  /** The gain of the filter as it is. */
  get actualDb(): number {
    return this.potentialDb - this.misadjustmentDb;
  }

  /** Takes rows of the input's and the error's power, and of whether each frame counts, which add up to `seconds`. */
  measure(v: Vectors, input: Vector, error: Vector, usable: Vector, seconds: number): void {
    const { leastSeconds, memorySeconds, selfPrediction } = DEREVERBERATION_SETTINGS.gain;
    if (this.fittedSeconds <= leastSeconds) return;
    const count = v.sum(usable);
    const mean = (x: Vector) => v.dot(x, usable) / count;
    const dynamics = Math.log(mean(input)) - mean(v.log(input));
    const gainDb = DB_PER_NEPER * (mean(v.log(v.div(input, error))) - selfPrediction * dynamics) + this.misadjustmentDb;
    // An early measurement is mostly misadjustment, and counts little.
    const weight = seconds * Math.min(1, this.fittedSeconds / memorySeconds);
    this.weight = smoothingFactor(memorySeconds, seconds) * this.weight + weight;
    this.potentialDb += ((gainDb - this.potentialDb) * weight) / this.weight;
  }

  /** What a least-squares filter loses by being fitted to so few frames. */
  private get misadjustmentDb(): number {
    const frameCount = this.fittedSeconds / DEREVERBERATION_SETTINGS.sampleSeconds;
    return DB_PER_NEPER * Math.log(1 + this.inputCount / (frameCount + this.inputCount));
  }
}
