import type { Stage } from '../../dsp/stage.js';
import { allocateSpectra, type Spectra, type StftLayout } from '../../dsp/stft.js';
import { makeWindow } from '../../dsp/windows.js';
import { TINY, type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import { Background } from './background.js';
import { type PitchGrid, stepsIn, USUAL_WINDOW_SECONDS } from './grid.js';

/** The multiples of a candidate pitch at which each view of the spectrum is read. */
const MULTIPLES = {
  /** Against the noise. */
  clear: [0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5, 10, 10.5, 11, 11.5, 12],
  /** Against the talker's level, which sets the talker apart from voices in the background. */
  loud: [0.5, 0.88, 1, 1.14, 1.5, 2, 2.5, 3, 4, 5],
  /** The same a little earlier, which sets a voice apart from its echo. */
  earlier: [1, 2, 3, 4],
  /** The middle of the frame alone, against the noise, for onsets and glides. */
  brief: [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5],
};
const LOWEST_STEP = Math.round(stepsIn(0.5));
const HIGHEST_STEP = Math.round(stepsIn(12));
const EARLIER_FRAMES = 3;
const BRIEF_SHARE = 4 / 7;
const TOP_HZ = 3700;
const BAND_EDGES_HZ = [60, 350, 900, 2000, TOP_HZ];
/** Shares of the speech level: the least that the noise is taken to be in a bin, and what counts as loud there. */
const NOISE_SHARE = 1e-6;
const LOUD_SHARE = 3e-3;
/** Offline, the background is known this far ahead, so that the first syllable is judged like any other. */
const OFFLINE_LEAD_FRAMES = 130;

export const BAND_COUNT = BAND_EDGES_HZ.length - 1;

/** One frame as the networks see it. */
export interface Features {
  /** The pitch network's input. It is a vector, so it must be used before the next call of `vectors()`. */
  views: Vector;
  /** For each band the log of its power against the noise, then for each against the speech level. */
  bands: Float32Array;
  /** The windowed samples. */
  samples: Vector;
  /** The noise power in each bin. */
  noise: Float32Array;
  isSilent: boolean;
}

/** Lays each spectrum along a logarithmic frequency axis, where a change of pitch is a plain shift. */
export class FeatureStage implements Stage<Spectra> {
  /** Where in `views` each input of the lowest candidate lies; those of the next candidate follow them. */
  readonly starts: Float32Array;
  readonly viewsLength: number;
  private readonly background: Background;
  private readonly waiting: Spectra[];
  private readonly axis: Float32Array;
  private readonly briefAxis: Float32Array;
  private readonly briefWindow: Float32Array;
  private readonly bandWeights: Float32Array[];
  /** Each candidate's pitch in octaves, relative to what the window resolves. */
  private readonly octaves: Float32Array;
  private readonly noiseOnAxis: Float32Array;
  private readonly bandNoise = new Float32Array(BAND_COUNT);
  private readonly earlier: Float32Array[];
  private readonly features: Features;
  private noiseRevision = -1;
  private received = 0;
  private described = 0;

  constructor(
    private readonly layout: StftLayout,
    private readonly grid: PitchGrid,
    live: boolean,
    private readonly next: (v: Vectors, features: Features) => void,
  ) {
    const { window, binHz, sampleRate, fftSize } = layout;
    this.background = new Background(layout);
    this.waiting = Array.from({ length: live ? 1 : OFFLINE_LEAD_FRAMES }, () => allocateSpectra(layout, 1));
    const length = grid.count + HIGHEST_STEP - LOWEST_STEP;
    const usedLength = Math.min(length, Math.floor(grid.stepOf(TOP_HZ)) - LOWEST_STEP);
    this.axis = new Float32Array(usedLength).map((_, index) => grid.hzAt(index + LOWEST_STEP) / binHz);
    this.briefAxis = this.axis.map((bin) => bin / 2);
    const briefLength = Math.min(fftSize / 2, 2 * Math.round((BRIEF_SHARE * window.length) / 2));
    const margin = (window.length - briefLength) / 2;
    this.briefWindow = makeWindow('hann', briefLength).map(
      (value, index) => (Math.sqrt(window.length / briefLength) * value) / window[margin + index],
    );
    this.bandWeights = BAND_EDGES_HZ.slice(1).map((high, band) =>
      new Float32Array(Math.floor(high / (2 * binHz))).fill(2, Math.floor(BAND_EDGES_HZ[band] / (2 * binHz))),
    );
    const stretch = window.length / sampleRate / USUAL_WINDOW_SECONDS;
    this.octaves = new Float32Array(grid.count).map((_, step) =>
      Math.min(1.5, Math.log2((grid.hzAt(step) * stretch) / 180)),
    );
    this.noiseOnAxis = new Float32Array(usedLength);
    this.earlier = Array.from({ length: EARLIER_FRAMES }, () => new Float32Array(usedLength));
    const rows = Object.values(MULTIPLES).flatMap((multiples, view) =>
      multiples.map((multiple) => view * length + Math.round(stepsIn(multiple)) - LOWEST_STEP),
    );
    this.starts = Float32Array.from([...rows, 4 * length, 4 * length + grid.count, 4 * length + 2 * grid.count]);
    this.viewsLength = 4 * length + 3 * grid.count;
    this.features = {
      views: 0 as Vector,
      bands: new Float32Array(2 * BAND_COUNT),
      samples: 0 as Vector,
      noise: this.background.noise.power,
      isSilent: false,
    };
  }

  get latencyFrames(): number {
    return this.waiting.length - 1;
  }

  push(spectra: Spectra): void {
    const v = vectors();
    this.background.update(v, v.power(v.load(spectra), this.layout.fftSize));
    this.waiting[this.received++ % this.waiting.length].set(spectra);
    if (this.received >= this.waiting.length) this.describe();
  }

  flush(): void {
    while (this.described < this.received) this.describe();
  }

  reset(): void {
    this.background.reset();
    for (const view of this.earlier) view.fill(0);
    this.received = 0;
    this.described = 0;
  }

  private describe(): void {
    const { layout, features, grid } = this;
    const v = vectors();
    if (this.noiseRevision !== this.background.revision) this.takeNoise(v);
    const spectrum = v.load(this.waiting[this.described % this.waiting.length]);
    const binPower = v.power(spectrum, layout.fftSize);
    const total = v.sum(binPower);
    features.isSilent = total <= TINY;
    features.samples = v.inverseFft(spectrum);
    const middle = v.slice(
      features.samples,
      (layout.window.length - this.briefWindow.length) / 2,
      this.briefWindow.length,
    );
    const briefPower = v.power(v.fft(v.mul(middle, v.load(this.briefWindow)), layout.fftSize / 2), layout.fftSize / 2);

    const level = this.background.speechLevel;
    let briefTotal = 0;
    let noiseTotal = 0;
    for (let band = 0; band < BAND_COUNT; band++) {
      briefTotal += features.bands[band] = v.dot(v.load(this.bandWeights[band]), briefPower);
      noiseTotal += this.bandNoise[band];
    }
    const reference = level + noiseTotal;
    for (let band = 0; band < BAND_COUNT; band++) {
      const power = features.bands[band];
      features.bands[band] = 0.25 * Math.log(0.1 + power / (this.bandNoise[band] + 30 * NOISE_SHARE * level));
      features.bands[BAND_COUNT + band] = 0.25 * Math.log(1e-5 + power / reference) + 1;
    }

    const power = v.interpolate(binPower, v.load(this.axis));
    const noise = v.affine(v.load(this.noiseOnAxis), 1, NOISE_SHARE * level + 3e-5 * total);
    const loud = compress(v, power, v.affine(noise, 4, LOUD_SHARE * level));
    const earlier = this.earlier[this.described++ % EARLIER_FRAMES];
    const length = grid.count + HIGHEST_STEP - LOWEST_STEP;
    const views = v.fill(this.viewsLength, 0);
    v.place(views, 0, compress(v, power, noise));
    v.place(views, length, loud);
    v.place(views, 2 * length, v.load(earlier));
    v.place(views, 3 * length, compress(v, v.interpolate(briefPower, v.load(this.briefAxis)), noise));
    v.place(views, 4 * length, v.load(this.octaves));
    v.place(views, 4 * length + grid.count, v.fill(grid.count, 0.5 * Math.log(1e-4 + briefTotal / reference) + 1));
    v.place(views, 4 * length + 2 * grid.count, v.fill(grid.count, 0.5 * Math.log(1e-4 + noiseTotal / reference) + 2));
    v.store(earlier, loud);
    features.views = views;
    this.next(v, features);
  }

  private takeNoise(v: Vectors): void {
    const noise = v.load(this.background.noise.power);
    v.store(this.noiseOnAxis, v.interpolate(noise, v.load(this.axis)));
    const coarse = v.strided(noise, 0, 2, this.layout.fftSize / 4);
    for (let band = 0; band < BAND_COUNT; band++) this.bandNoise[band] = v.dot(v.load(this.bandWeights[band]), coarse);
    this.noiseRevision = this.background.revision;
  }
}

function compress(v: Vectors, power: Vector, reference: Vector): Vector {
  return v.log(v.affine(v.div(power, reference), 1, 1));
}
