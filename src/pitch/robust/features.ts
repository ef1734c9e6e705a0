import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { Background } from './background.ts';
import { BandLevels } from './bands.ts';
import type { PitchGrid } from './grid.ts';
import { Views } from './views.ts';

/** Offline, the background is known this far ahead, so that the first syllable is judged like any other. */
const OFFLINE_LEAD_SECONDS = 1.3;

/** Key frames by which those that are heard run ahead of those that are described. */
export function backgroundLead({ hopSeconds }: StftLayout, live: boolean): number {
  return live ? 0 : Math.round(OFFLINE_LEAD_SECONDS / hopSeconds);
}

/** A key frame as the networks see it. */
export class Features {
  /** It may have heard frames beyond those that are described. */
  readonly background: Background;
  readonly bands: BandLevels;
  readonly views: Views;
  /** The frame's part of the pitch network's input, until the next call of `vectors()`. */
  frameViews = 0 as Vector;
  /** The background's part, and the revision of the background that it shows. */
  readonly backgroundViews: Kept;
  revision = -1;
  isSilent = false;

  constructor(layout: StftLayout, grid: PitchGrid) {
    this.background = new Background(layout);
    this.bands = new BandLevels(layout);
    this.views = new Views(layout, grid);
    this.backgroundViews = new Kept(this.views.backgroundLength);
  }

  /** Sets the next key frame against the background. */
  describe(v: Vectors, power: Vector): void {
    const { background, bands, views } = this;
    if (this.revision !== background.revision) {
      v.keep(this.backgroundViews, views.setBackground(v, background));
      bands.setBackground(v, background);
      this.revision = background.revision;
    }
    this.isSilent = v.sum(power) <= TINY;
    bands.measure(v, power);
    this.frameViews = views.describe(v, power, bands.overall);
  }

  reset(): void {
    this.background.reset();
    this.views.reset();
  }
}
