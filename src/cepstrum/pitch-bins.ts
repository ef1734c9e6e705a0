import type { Vector, Vectors } from '../kernels/vectors.ts';
import { centredHamming } from './quefrency-window.ts';
import { type CepstralGrid, quefrencyIndex } from './transform.ts';

/** Which cepstral coefficients count as the pitch's. */
export interface PitchBinSettings {
  /** The quefrency to each side of the pitch period, Δq₀. Default 0.125 ms. */
  marginSeconds?: number;
  /** How many multiples of the period count besides the period itself. Default 0. */
  rahmonics?: number;
  /** When no pitch is given, the height Λ that a peak needs, as at 16 kHz and after smoothing taps that sum to 1. Default 0.2. */
  voicingThreshold?: number;
}

const SEARCH_FMIN = 70;
const SEARCH_FMAX = 300;
const SEARCH_WINDOW_SECONDS = 1 / 2000;
/** The harmonics fill a smaller share of a wider band, so a peak's height falls with the rate. */
const THRESHOLD_RATE = 16_000;

/** The set Q_pitch of a frame, from a given pitch or from the cepstrum's own peak (Gerkmann 2010, eqs. 3.1 to 3.3). */
export class PitchBins {
  private readonly grid: CepstralGrid;
  /** The pitch period in coefficients, or 0 in an unvoiced frame. */
  period = 0;
  private readonly margin: number;
  private readonly rahmonics: number;
  private readonly threshold: number;
  private readonly taps: Float32Array;
  private readonly shortest: number;
  private readonly longest: number;

  constructor(
    grid: CepstralGrid,
    { marginSeconds = 0.000125, rahmonics = 0, voicingThreshold = 0.2 }: PitchBinSettings = {},
  ) {
    this.grid = grid;
    this.margin = quefrencyIndex(grid, marginSeconds);
    this.rahmonics = rahmonics;
    this.threshold = (voicingThreshold * THRESHOLD_RATE) / grid.rate;
    this.taps = centredHamming(SEARCH_WINDOW_SECONDS * grid.rate);
    this.shortest = quefrencyIndex(grid, 1 / SEARCH_FMAX);
    this.longest = quefrencyIndex(grid, 1 / SEARCH_FMIN);
  }

  /** Takes a frame's pitch in hertz, 0 if it is unvoiced; without one, searches the cepstrum. */
  update(v: Vectors, cepstrum: Vector, f0: number | undefined): void {
    if (f0 === undefined) this.period = this.search(v, cepstrum);
    else this.period = f0 > 0 ? this.grid.rate / f0 : 0;
  }

  /** Sets the pitch's coefficients in `target` to a value. */
  mark(v: Vectors, target: Vector, value: number): void {
    if (this.period === 0) return;
    const values = v.fill(2 * this.margin + 1, value);
    for (let multiple = 1; multiple <= this.rahmonics + 1; multiple++) {
      const centre = Math.round(multiple * this.period);
      if (centre < this.grid.count) v.place(target, centre - this.margin, values);
    }
  }

  private search(v: Vectors, cepstrum: Vector): number {
    const { shortest, longest, taps } = this;
    const candidates = v.slice(cepstrum, shortest - (taps.length >> 1), longest - shortest + taps.length);
    const smoothed = v.convolve(candidates, v.load(taps));
    const peak = v.argmax(smoothed);
    return v.at(smoothed, peak) >= this.threshold ? shortest + peak : 0;
  }
}
