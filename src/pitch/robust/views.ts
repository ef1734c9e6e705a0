import type { StftLayout } from '../../dsp/stft.ts';
import { smoothingTaps } from '../../dsp/windows.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { Background } from './background.ts';
import { type PitchGrid, robustFrameSeconds, stepsIn, TOP_HZ, USUAL_WINDOW_SECONDS } from './grid.ts';

/** The multiples of a candidate pitch at which each view is read. */
const MULTIPLES = {
  /** The spectrum against the noise. */
  clear: [0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5, 10, 10.5, 11, 11.5, 12],
  /** The same a key frame earlier, which sets a voice apart from its echo, and adds up a faint one. */
  earlier: [1, 2, 3, 4, 5],
  /** How far a loud harmonic would rise above the noise, which tells a hidden one from a missing one. */
  audible: [1, 2, 3, 4, 6],
  /** The frequency itself, in octaves. */
  height: [1],
  /** The frame's level, the same all along. */
  level: [1],
};
type ViewName = keyof typeof MULTIPLES;
const NAMES = Object.keys(MULTIPLES) as ViewName[];

const LOWEST_STEP = Math.round(stepsIn(0.5));
const HIGHEST_STEP = Math.round(stepsIn(12));
/** The share of the speech level in a loud harmonic's bin. */
const LOUD_SHARE = 9e-3;
const BLUR_REACH_HZ = 35;

const WIDENING_HZ = 1000;
const WIDENING_REACH_HZ = 24;

/** Lays a spectrum several ways along a logarithmic frequency axis, where a change of pitch is a plain shift. */
export class Views {
  /** Where each input of the lowest candidate lies; those of the next candidate follow them. */
  readonly starts: Float32Array;
  readonly frameLength: number;
  readonly backgroundLength: number;
  private readonly height: Kept;
  private readonly earlier: Kept;
  private readonly viewLength: number;
  /** The bin at each step of the axis. */
  private readonly axis: Kept;
  private readonly inverseNoise: Kept;
  private readonly blur: Kept;
  private readonly widening?: { fromBin: number; taps: Float32Array };

  constructor({ binHz }: StftLayout, grid: PitchGrid) {
    const viewLength = grid.count + HIGHEST_STEP - LOWEST_STEP;
    this.viewLength = viewLength;
    const axisLength = Math.min(viewLength, Math.floor(grid.stepOf(TOP_HZ)) - LOWEST_STEP);
    const axis = new Float32Array(axisLength).map((_, index) => grid.hzAt(index + LOWEST_STEP) / binHz);
    this.axis = new Kept(axis);
    this.inverseNoise = new Kept(axisLength);
    this.earlier = new Kept(axisLength);
    this.blur = new Kept(smoothingTaps(Math.round(BLUR_REACH_HZ / binHz)));
    this.frameLength = 2 * viewLength + grid.count;
    this.backgroundLength = 2 * viewLength;
    // The frame's views lie end to end, and then the background's. That of the level has only the part that is read.
    const offsets = {
      clear: 0,
      earlier: viewLength,
      level: 2 * viewLength + LOWEST_STEP,
      audible: this.frameLength,
      height: this.frameLength + viewLength,
    };
    this.starts = Float32Array.from(
      NAMES.flatMap((name) =>
        MULTIPLES[name].map((multiple) => offsets[name] + Math.round(stepsIn(multiple)) - LOWEST_STEP),
      ),
    );
    // Under a longer window, a low voice looks as a higher one does under the usual window.
    const stretch = robustFrameSeconds(grid.range) / USUAL_WINDOW_SECONDS;
    if (stretch > 1)
      this.widening = {
        fromBin: Math.round(WIDENING_HZ / binHz),
        taps: smoothingTaps(Math.round(WIDENING_REACH_HZ / binHz)),
      };
    this.height = new Kept(axis.map((bin) => Math.min(1.5, Math.log2((bin * binHz * stretch) / 180))));
  }

  /** Returns the background's views. */
  setBackground(v: Vectors, { inverseNoise, speechLevel }: Background): Vector {
    const axis = v.recall(this.axis);
    const inverse = v.recall(inverseNoise);
    v.keep(this.inverseNoise, v.interpolate(inverse, axis));
    // With its tones blurred, or the noise would itself look like a voice.
    const blurred = v.interpolate(v.smooth(inverse, v.recall(this.blur)), axis);
    const views = v.slice(v.logAffine(blurred, LOUD_SHARE * speechLevel, 1), 0, this.backgroundLength);
    v.place(views, this.viewLength, v.recall(this.height));
    return views;
  }

  /** Returns the frame's views. */
  describe(v: Vectors, power: Vector, level: number): Vector {
    const { viewLength, widening } = this;
    const alongAxis = v.interpolate(widening ? this.widenPeaks(v, power, widening) : power, v.recall(this.axis));
    // In proportion to a weak power, as the evidence for a harmonic in noise is, and logarithmic in a strong one.
    const clear = v.logAffine(v.mul(alongAxis, v.recall(this.inverseNoise)), 1, 1);
    const views = v.slice(clear, 0, this.frameLength);
    v.place(views, viewLength, v.recall(this.earlier));
    v.place(views, 2 * viewLength, v.fill(this.frameLength - 2 * viewLength, level));
    v.keep(this.earlier, clear);
    return views;
  }

  /** A long window's peaks are so narrow that high ones would fall between the steps of the axis. */
  private widenPeaks(v: Vectors, power: Vector, { fromBin, taps }: { fromBin: number; taps: Float32Array }): Vector {
    const widened = v.smooth(power, v.load(taps));
    v.place(widened, 0, v.slice(power, 0, fromBin));
    return widened;
  }

  reset(): void {
    this.earlier.fill(0);
  }
}
