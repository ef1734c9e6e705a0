import { allocateChannels } from '../../dsp/audio.js';
import { smooth } from '../../dsp/smooth.js';
import type { StftLayout } from '../../dsp/stft.js';
import { smoothingTaps } from '../../dsp/windows.js';
import type { Vector, Vectors } from '../../kernels/vectors.js';
import type { Background } from './background.js';
import { type PitchGrid, stepsIn, TOP_HZ, USUAL_WINDOW_SECONDS } from './grid.js';

/** The multiples of a candidate pitch at which each view is read. */
const MULTIPLES = {
  /** The spectrum against the noise. */
  clear: [0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5, 10, 10.5, 11, 11.5, 12],
  /** Against the talker's level, which sets the talker apart from voices in the background. */
  loud: [0.5, 0.88, 1, 1.14, 1.5, 2, 2.5, 3, 4, 5],
  /** The same a little earlier, which sets a voice apart from its echo. */
  earlier: [1, 2, 3, 4],
  /** The middle of the frame alone against the noise, for onsets and glides. */
  brief: [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5],
  /** How far a loud harmonic would rise above the noise, which tells a hidden one from a missing one. */
  audible: [1, 2, 4],
  /** The frequency itself, in octaves. */
  height: [1],
  /** The frame's level, the same all along. */
  level: [1],
};
type ViewName = keyof typeof MULTIPLES;
const NAMES = Object.keys(MULTIPLES) as ViewName[];

const LOWEST_STEP = Math.round(stepsIn(0.5));
const HIGHEST_STEP = Math.round(stepsIn(12));
const EARLIER_FRAMES = 3;
/** The share of the speech level that makes a bin loud. */
const LOUD_SHARE = 3e-3;

const WIDENING_HZ = 1000;
const WIDENING_REACH_HZ = 24;

/** Lays a spectrum several ways along a logarithmic frequency axis, where a change of pitch is a plain shift. */
export class Views {
  /** Where each input of the lowest candidate lies; those of the next candidate follow them. */
  readonly starts: Float32Array;
  /** All views end to end, with only those filled in that change slowly. */
  private readonly blank: Float32Array;
  private readonly viewLength: number;
  private readonly offsets: Record<ViewName, number>;
  /** The bin at each step of the axis. */
  private readonly axis: Float32Array;
  private readonly clearGains: Float32Array;
  private readonly loudGains: Float32Array;
  private readonly earlier: Float32Array[];
  private readonly widening?: { fromBin: number; taps: Float32Array };
  private frameCount = 0;

  constructor({ window, sampleRate, binHz }: StftLayout, grid: PitchGrid) {
    const viewLength = grid.count + HIGHEST_STEP - LOWEST_STEP;
    this.viewLength = viewLength;
    const axisLength = Math.min(viewLength, Math.floor(grid.stepOf(TOP_HZ)) - LOWEST_STEP);
    this.axis = new Float32Array(axisLength).map((_, index) => grid.hzAt(index + LOWEST_STEP) / binHz);
    [this.clearGains, this.loudGains, ...this.earlier] = allocateChannels(2 + EARLIER_FRAMES, axisLength);
    this.offsets = Object.fromEntries(NAMES.map((name, view) => [name, view * viewLength])) as typeof this.offsets;
    this.starts = Float32Array.from(
      NAMES.flatMap((name) =>
        MULTIPLES[name].map((multiple) => this.offsets[name] + Math.round(stepsIn(multiple)) - LOWEST_STEP),
      ),
    );
    this.blank = new Float32Array(NAMES.length * viewLength);
    // Under a longer window, a low voice looks as a higher one does under the usual window.
    const stretch = window.length / sampleRate / USUAL_WINDOW_SECONDS;
    if (stretch > 1)
      this.widening = {
        fromBin: Math.round(WIDENING_HZ / binHz),
        taps: smoothingTaps(Math.round(WIDENING_REACH_HZ / binHz)),
      };
    this.blank.set(
      this.axis.map((bin) => Math.min(1.5, Math.log2((bin * binHz * stretch) / 180))),
      this.offsets.height,
    );
  }

  setBackground(v: Vectors, { inverseNoise, speechLevel }: Background): void {
    const clearGains = v.interpolate(v.load(inverseNoise), v.load(this.axis));
    v.store(this.clearGains, clearGains);
    v.store(this.loudGains, v.div(clearGains, v.affine(clearGains, LOUD_SHARE * speechLevel, 4)));
    const blank = v.load(this.blank);
    v.place(blank, this.offsets.audible, v.log(v.affine(clearGains, 3 * LOUD_SHARE * speechLevel, 1)));
    v.store(this.blank, blank);
  }

  /** `briefPower` has bins twice as wide as `power`. */
  describe(v: Vectors, power: Vector, briefPower: Vector, level: number): Vector {
    const { offsets } = this;
    const axis = v.load(this.axis);
    const clearGains = v.load(this.clearGains);
    const alongAxis = v.interpolate(this.widening ? this.widenPeaks(v, power, this.widening) : power, axis);
    const loud = compress(v, alongAxis, v.load(this.loudGains));
    const earlier = this.earlier[this.frameCount++ % EARLIER_FRAMES];
    const views = v.load(this.blank);
    v.place(views, offsets.clear, compress(v, alongAxis, clearGains));
    v.place(views, offsets.loud, loud);
    v.loadInto(views, offsets.earlier, earlier);
    v.place(views, offsets.brief, compress(v, v.interpolate(briefPower, v.affine(axis, 0.5, 0)), clearGains));
    v.place(views, offsets.level, v.fill(this.viewLength, level));
    v.store(earlier, loud);
    return views;
  }

  /** Moves on by a frame like the last. */
  repeat(): void {
    const last = this.earlier[(this.frameCount - 1) % EARLIER_FRAMES];
    this.earlier[this.frameCount++ % EARLIER_FRAMES].set(last);
  }

  /** A long window's peaks are so narrow that high ones would fall between the steps of the axis. */
  private widenPeaks(v: Vectors, power: Vector, { fromBin, taps }: { fromBin: number; taps: Float32Array }): Vector {
    const widened = smooth(v, power, v.load(taps));
    v.place(widened, 0, v.slice(power, 0, fromBin));
    return widened;
  }

  reset(): void {
    for (const view of this.earlier) view.fill(0);
    this.frameCount = 0;
  }
}

/** In proportion to a weak power, as the evidence for a harmonic in noise is, and logarithmic in a strong one. */
function compress(v: Vectors, power: Vector, gains: Vector): Vector {
  return v.log(v.affine(v.mul(power, gains), 1, 1));
}
