import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { Narrowing } from './narrowing.ts';

const LENGTH_STEP = 16;
/** The sum of two windows has wider skirts than one, so it is narrowed to this share of the length that is asked for. */
const SUM_SHARE = 0.85;

/** The low bins of the stream's spectrum through a short window, at a key frame or halfway between two. */
export class CloseUp {
  private readonly layout: StftLayout;
  private readonly spectra: readonly Kept[];
  /** By length in steps, made when first needed. */
  private readonly onKey: Narrowing[] = [];
  private readonly between: Narrowing[] = [];
  /** Moves a key frame and the next half a hop towards each other, and scales their sum to a height of 1. */
  private readonly shifts: Kept;
  /** Of the Hann window that has the same top as that sum. */
  private readonly sumLength: number;

  /** `spectra` is a ring of the latest key frames. */
  constructor(layout: StftLayout, spectra: readonly Kept[]) {
    this.layout = layout;
    this.spectra = spectra;
    const { width, hop, fftSize, window } = layout;
    const height = 2 * window[(window.length - hop) >> 1];
    this.sumLength = window.length * Math.sqrt(height / (2 * height - 2));
    const angles = Array.from({ length: width }, (_, bin) => (Math.PI * hop * bin) / fftSize);
    const parts = [-1, 1].flatMap((sign) => [angles.map(Math.cos), angles.map((angle) => sign * Math.sin(angle))]);
    this.shifts = new Kept(parts.flat().map((part) => part / height));
  }

  /** The longest window that is on offer and has at most so many samples. */
  lengthUpTo(length: number): number {
    return LENGTH_STEP * Math.floor(Math.min(length, this.layout.window.length) / LENGTH_STEP);
  }

  /** The power in the first `width` bins (a multiple of 4). `place` counts key frames, in halves. */
  power(v: Vectors, place: number, length: number, width: number): Vector {
    const { layout } = this;
    const steps = length / LENGTH_STEP;
    if (Number.isInteger(place)) {
      this.onKey[steps] ??= new Narrowing(layout, layout.window.length, length);
      return this.onKey[steps].power(v, this.lowBins(v, place, width), width);
    }
    this.between[steps] ??= new Narrowing(layout, this.sumLength, SUM_SHARE * length);
    const shifts = v.columns(v.recall(this.shifts), layout.width, 0, width);
    const pair = v.concat(this.lowBins(v, place - 0.5, width), this.lowBins(v, place + 0.5, width));
    return this.between[steps].power(v, v.adjointProduct(shifts, pair, 2, width), width);
  }

  private lowBins(v: Vectors, key: number, width: number): Vector {
    return v.columns(v.recall(this.spectra[key % this.spectra.length]), this.layout.width, 0, width);
  }
}
