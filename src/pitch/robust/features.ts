import { allocateChannels } from '../../dsp/audio.js';
import type { Stage } from '../../dsp/stage.js';
import type { Spectra, StftLayout } from '../../dsp/stft.js';
import { TINY, type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import { Background } from './background.js';
import { BandLevels } from './bands.js';
import { narrowing, type PitchGrid } from './grid.js';
import { Views } from './views.js';

/** The brief window's share of the frame. */
const BRIEF_SHARE = 4 / 7;
/** Offline, the background is known this far ahead, so that the first syllable is judged like any other. */
const OFFLINE_LEAD_FRAMES = 130;

/** A frame that follows a plain one is not judged anew unless its loudness has changed by this factor. */
const STEADY_RATIO = 1.5;

/** One frame as the networks see it. Its vectors must be used before the next call of `vectors()`. */
export interface Features {
  /** The windowed samples. */
  samples: Vector;
  isSilent: boolean;
  /** The frame is so like the one before that the rest was left as it was, and `views` is void. */
  isRepeat: boolean;
  /** The pitch network's input. */
  views: Vector;
  readonly bands: BandLevels;
}

/** Sets each spectrum against the background. `next` tells whether the frame was so plain that the next may repeat it. */
export class FeatureStage implements Stage<Spectra> {
  readonly background: Background;
  readonly views: Views;
  private readonly waiting: Spectra[];
  private readonly briefWindow: Float32Array;
  private readonly features: Features;

  private revision = -1;
  private mayRepeat = false;
  private lastLoudness = 0;
  private received = 0;
  private described = 0;

  constructor(
    private readonly layout: StftLayout,
    grid: PitchGrid,
    live: boolean,
    private readonly next: (v: Vectors, features: Features) => boolean,
  ) {
    const { window, fftSize, width } = layout;
    this.background = new Background(layout);
    this.views = new Views(layout, grid);
    this.waiting = allocateChannels(live ? 1 : OFFLINE_LEAD_FRAMES, 2 * width);
    const briefLength = Math.min(fftSize / 2, 2 * Math.round((BRIEF_SHARE * window.length) / 2));
    // Scaled so that noise has the same power through both windows.
    this.briefWindow = narrowing(window, briefLength).map((value) => value * Math.sqrt(window.length / briefLength));
    const bands = new BandLevels(layout);
    this.features = { samples: 0 as Vector, isSilent: false, isRepeat: false, views: 0 as Vector, bands };
  }

  get latencyFrames(): number {
    return this.waiting.length - 1;
  }

  push(spectra: Spectra): void {
    const v = vectors();
    this.background.update(v, v.power(v.load(spectra), this.layout.fftSize));
    this.waiting[this.received++ % this.waiting.length].set(spectra);
    if (this.received >= this.waiting.length) this.describeNext();
  }

  flush(): void {
    while (this.described < this.received) this.describeNext();
  }

  reset(): void {
    this.background.reset();
    this.views.reset();
    this.mayRepeat = false;
    this.received = 0;
    this.described = 0;
  }

  private describeNext(): void {
    const { features, background, views } = this;
    const v = vectors();
    if (this.revision !== background.revision) {
      views.setBackground(v, background);
      features.bands.setBackground(v, background);
      this.revision = background.revision;
    }
    const spectrum = v.load(this.waiting[this.described++ % this.waiting.length]);
    const power = v.power(spectrum, this.layout.fftSize);
    const loudness = v.dot(power, v.load(background.inverseNoise));
    const change = loudness / this.lastLoudness;
    this.lastLoudness = loudness;
    features.samples = v.inverseFft(spectrum);
    features.isSilent = v.sum(power) <= TINY;
    features.isRepeat = this.mayRepeat && change < STEADY_RATIO && change > 1 / STEADY_RATIO;
    if (features.isRepeat) {
      views.repeat();
    } else {
      const briefPower = this.briefPower(v, features.samples);
      features.bands.measure(v, briefPower);
      features.views = views.describe(v, power, briefPower, features.bands.overall);
    }
    this.mayRepeat = this.next(v, features) && !features.isRepeat;
  }

  /** The power spectrum of the frame's middle, in bins twice as wide. */
  private briefPower(v: Vectors, samples: Vector): Vector {
    const { window, fftSize } = this.layout;
    const middle = v.slice(samples, (window.length - this.briefWindow.length) / 2, this.briefWindow.length);
    return v.power(v.fft(v.mul(middle, v.load(this.briefWindow)), fftSize / 2), fftSize / 2);
  }
}
