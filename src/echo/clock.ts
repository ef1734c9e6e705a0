import { smoothingFactor } from '../dsp/stage.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

/** Follows the playback's delay as the two clocks drift apart: a Kalman filter of the delay and of its slope. */
export class Clock {
  /** Samples by which the filter's first tap follows the playback, at `position`. */
  private delay = 0;
  private position = 0;
  private isHeld = false;
  /** The delay's growth in each sample. */
  drift = 0;
  /** All that the delay has grown by drift. */
  drifted = 0;
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private delayVariance = 0;
  private covariance = 0;
  /** The share of the drift's first variance that is still to be added once more. */
  private unsettled = 1;
  private driftVariance: number;

  constructor(settings: EchoSettings, grid: EchoGrid) {
    this.settings = settings;
    this.grid = grid;
    this.driftVariance = settings.drift ** 2;
  }

  delayAt(position: number): number {
    return this.delay + this.drift * (position - this.position);
  }

  /** A delay with no room before it is held: only one clock for both keeps an echo so close to its playback. */
  set(position: number, delay: number): void {
    this.isHeld = delay === this.grid.earliestDelay;
    if (this.isHeld) this.drift = 0;
    this.position = position;
    this.delay = delay;
    this.delayVariance = this.covariance = 0;
    this.unsettled = 1;
  }

  /** Adds to the drift. */
  correct(change: number): void {
    const limit = this.settings.maxDrift;
    this.drift = Math.max(-limit, Math.min(limit, this.drift + change));
  }

  /** Takes a measure of how late the echo is at a position, in samples, with the inverse of its variance. */
  update(position: number, lateness: number, information: number): void {
    if (this.isHeld) return;
    const elapsed = position - this.position;
    const seconds = elapsed / this.grid.sampleRate;
    this.delayVariance +=
      elapsed * (2 * this.covariance + elapsed * this.driftVariance) +
      (this.settings.jitter * this.grid.sampleRate) ** 2 * seconds;
    this.covariance += elapsed * this.driftVariance;
    // A filter that is still learning takes up part of the lateness itself, so the first measures must not settle the drift.
    const { drift, driftChange, driftSettlingSeconds } = this.settings;
    const { sampleRate, stepSeconds } = this.grid;
    const worth = Math.min(1, information * (drift * driftSettlingSeconds * sampleRate) ** 2);
    const settled = this.unsettled * (1 - smoothingFactor(driftSettlingSeconds, worth * stepSeconds));
    this.unsettled -= settled;
    this.driftVariance += driftChange ** 2 * seconds + settled * drift ** 2;

    const weight = information / (1 + information * this.delayVariance);
    const growth = this.drift * elapsed + this.delayVariance * weight * lateness;
    this.delay += growth;
    this.drifted += growth;
    this.position = position;
    this.correct(this.covariance * weight * lateness);
    this.driftVariance -= this.covariance ** 2 * weight;
    this.covariance -= this.covariance * this.delayVariance * weight;
    this.delayVariance -= this.delayVariance ** 2 * weight;
  }
}
