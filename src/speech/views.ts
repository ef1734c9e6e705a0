import { allocateChannels } from '../dsp/audio.ts';
import { highPassWeights } from '../dsp/high-pass.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { makeWindow, smoothingTaps, synthesisWindow } from '../dsp/windows.ts';
import { Kept, TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import {
  BAND_COUNT,
  longFrameLength,
  SETTINGS,
  STEPS_PER_OCTAVE,
  speechLayout,
  stepHz,
  stepsIn,
  stretchOf,
  TOP_HZ,
} from './grid.ts';
import { SteadySound } from './steady-sound.ts';

/** The logarithmic axis starts an octave under the lowest pitch. On it, a change of pitch is a plain shift. */
export const LOWEST_STEP = -STEPS_PER_OCTAVE;
export const AXIS_LENGTH = Math.floor(stepsIn(SETTINGS.harmonicsTopHz / SETTINGS.lowestPitchHz)) - LOWEST_STEP;
export const BAND_VIEW_COUNT = 4;

/** After digital silence, so many frames may be partly silent, behind a beam's longer ones too. They must not set the floor. */
const PARTIAL_FRAMES = 8;
const BIN_COUNT = SETTINGS.bandEdges[BAND_COUNT];

/** What the network sees of a frame. None of it depends on the input's level. */
export interface Views {
  /** Rows of bands: against the level, against the floor, in the long frame, and against the frame before. */
  readonly bands: Float32Array;
  /** Along the logarithmic axis: the long frame against the spectrum around, and against the level. */
  readonly contrast: Float32Array;
  readonly loudness: Float32Array;
  /** Not for the network: each band's power, and what of it is steady background. */
  readonly power: Float32Array;
  readonly background: Float32Array;
}

export function allocateViews(): Views {
  const bands = new Float32Array(BAND_VIEW_COUNT * BAND_COUNT);
  const [contrast, loudness] = allocateChannels(2, AXIS_LENGTH);
  const [power, background] = allocateChannels(2, BAND_COUNT);
  return { bands, contrast, loudness, power, background };
}

/** Rebuilds the latest samples from half-overlapping spectra, so that a longer frame costs no latency, even on a beam. */
export class LongFrame {
  readonly fftSize: number;
  readonly binHz: number;
  private readonly hop: number;
  private readonly synthesis: Kept;
  /** Undoes both windows on the newest hop, which no later frame overlaps yet. */
  private readonly completion: Kept;
  private readonly window: Kept;
  private readonly sum: Kept;

  constructor(layout: StftLayout) {
    const { window, hop } = layout;
    const length = longFrameLength(layout);
    const synthesis = synthesisWindow(window, hop);
    const undone = (at: number) => (at < hop ? 1 : 1 / (window[at] * synthesis[at]));
    this.hop = hop;
    this.fftSize = 2 * layout.fftSize;
    this.binHz = layout.binHz / 2;
    this.synthesis = new Kept(synthesis);
    this.completion = new Kept(new Float32Array(length).map((_, at) => undone(at - length + 2 * hop)));
    const long = makeWindow('hann', length);
    const scale = Math.hypot(...window) / Math.hypot(...long);
    this.window = new Kept(long.map((height) => scale * height));
    this.sum = new Kept(length);
  }

  /** The long frame's power, on the short one's scale. `samples` gets the short frame without its window. */
  push(v: Vectors, spectrum: Vector, samples: Float32Array): Vector {
    const { length } = this.sum;
    const start = length - samples.length;
    const sum = v.slice(v.recall(this.sum), this.hop, length);
    v.place(
      sum,
      start,
      v.multiplyAdd(v.recall(this.synthesis), v.inverseFft(spectrum), v.slice(sum, start, samples.length)),
    );
    v.keep(this.sum, sum);
    const latest = v.mul(sum, v.recall(this.completion));
    v.store(samples, v.slice(latest, start, samples.length));
    return v.power(v.fft(v.mul(latest, v.recall(this.window)), this.fftSize), this.fftSize);
  }

  reset(): void {
    this.sum.fill(0);
  }
}

/** The network's fixed layers, which training/spectra.py repeats. */
export class Viewer {
  readonly steady = new SteadySound();
  /** Where the model's bins lie among the layout's. The long frame's lie twice as far up. */
  private readonly bins: Kept;
  private readonly heardBinCount: number;
  private readonly edges = new Kept(SETTINGS.bandEdges);
  private readonly widths = new Kept(SETTINGS.bandEdges.slice(1).map((end, band) => end - SETTINGS.bandEdges[band]));
  private readonly audibility = new Kept(highPassWeights(speechLayout(2 * TOP_HZ), SETTINGS.rumbleHz, 1));
  private readonly taps = new Kept(smoothingTaps(Math.round((2 * SETTINGS.contrastReachHz) / SETTINGS.binHz)));
  private readonly axis = new Kept(
    new Float32Array(AXIS_LENGTH).map((_, at) => (2 * stepHz(at + LOWEST_STEP)) / SETTINGS.binHz),
  );
  private readonly smoothed = new Kept(BAND_COUNT);
  private readonly floor = new Kept(BAND_COUNT);
  private readonly lastLogs = new Kept(BAND_COUNT);
  private level = 0;
  private frameCount = 0;
  private partialFrames = 0;

  constructor(layout: StftLayout) {
    const binsPerBin = SETTINGS.binHz / (layout.binHz * stretchOf(layout));
    this.bins = new Kept(new Float32Array(BIN_COUNT).map((_, bin) => bin * binsPerBin));
    this.heardBinCount = Math.min(BIN_COUNT, Math.floor((layout.binCount - 1) / binsPerBin + 1e-6) + 1);
  }

  view(v: Vectors, framePower: Vector, longPower: Vector, views: Views): void {
    const bins = v.recall(this.bins);
    const power = this.heard(v, v.interpolate(framePower, bins));
    const isFirst = this.frameCount++ === 0;
    const heardLevel = v.dot(power, v.recall(this.audibility)) / BIN_COUNT;
    this.level += this.newestShare(SETTINGS.levelSeconds) * (heardLevel - this.level);
    const scale = 1 / (this.level + TINY);

    const bands = this.pooled(v, power, scale);
    const logs = v.log(bands);
    const longLogs = v.log(this.pooled(v, this.heard(v, v.interpolate(longPower, v.affine(bins, 2, 0))), scale));
    const absolute = v.affine(logs, 1, -Math.log(scale));
    const bandPower = v.affine(bands, 1 / scale, 0);
    const floor = this.followFloor(v, bandPower, isFirst);
    this.steady.hear(v, v.recall(this.smoothed), v.exp(floor));
    v.store(views.power, bandPower);
    v.store(views.background, v.recall(this.steady.background));
    const rows = v.allocate(views.bands.length);
    v.place(rows, 0, v.affine(logs, 1 / 4, 0.5));
    v.place(
      rows,
      BAND_COUNT,
      v.affine(
        v.sub(absolute, v.clamp(floor, Math.log(SETTINGS.leastShare / scale), Number.POSITIVE_INFINITY)),
        1 / 3,
        -0.5,
      ),
    );
    v.place(rows, 2 * BAND_COUNT, v.mix(longLogs, 0.5, logs, -0.5));
    v.place(rows, 3 * BAND_COUNT, v.mix(absolute, 0.5, isFirst ? absolute : v.recall(this.lastLogs), -0.5));
    v.keep(this.lastLogs, absolute);
    v.store(views.bands, rows);

    const roots = v.sqrt(v.sqrt(v.affine(v.interpolate(longPower, bins), scale, SETTINGS.leastShare)));
    const ratio = v.div(roots, v.smooth(roots, v.recall(this.taps)));
    const squared = v.mul(ratio, ratio);
    v.store(views.contrast, v.interpolate(v.logAffine(v.mul(squared, squared), 1, 1), v.recall(this.axis)));
    v.store(views.loudness, v.interpolate(roots, v.recall(this.axis)));
  }

  hearSilence(): void {
    this.partialFrames = PARTIAL_FRAMES;
  }

  reset(): void {
    this.partialFrames = 0;
    this.smoothed.fill(0);
    this.steady.reset();
    this.level = 0;
    this.frameCount = 0;
  }

  /** A minimum that creeps up. */
  private followFloor(v: Vectors, bands: Vector, isFirst: boolean): Vector {
    const share = this.newestShare(SETTINGS.floorSmoothingSeconds);
    const smoothed = v.mix(v.recall(this.smoothed), 1 - share, bands, share);
    const risen = v.affine(v.recall(this.floor), 1, SETTINGS.floorRisePerSecond * SETTINGS.hopSeconds);
    let floor = isFirst ? v.log(smoothed) : v.min(v.log(smoothed), risen);
    if (this.partialFrames > 0) {
      this.partialFrames--;
      floor = this.frameCount > PARTIAL_FRAMES ? risen : v.log(smoothed);
    }
    v.keep(this.smoothed, smoothed);
    v.keep(this.floor, floor);
    return floor;
  }

  /** The newest frame's share in a recursive average that is unbiased from the first frame on. */
  private newestShare(seconds: number): number {
    return Math.expm1(-SETTINGS.hopSeconds / seconds) / Math.expm1((-this.frameCount * SETTINGS.hopSeconds) / seconds);
  }

  private heard(v: Vectors, power: Vector): Vector {
    return this.heardBinCount < BIN_COUNT ? v.slice(v.slice(power, 0, this.heardBinCount), 0, BIN_COUNT) : power;
  }

  private pooled(v: Vectors, power: Vector, scale: number): Vector {
    const means = v.div(v.sumsBetween(power, v.recall(this.edges)), v.recall(this.widths));
    return v.affine(means, scale, SETTINGS.leastShare);
  }
}
