import type { Stage } from '../../dsp/stage.js';
import { coveringCentre, type Spectra, type StftLayout, thinnedLayout } from '../../dsp/stft.js';
import { vectors } from '../../kernels/vectors.js';
import type { PitchFrame, PitchRange } from '../track.js';
import { CandidatePicker } from './candidates.js';
import { Finisher } from './finisher.js';
import { allocateKeyFrame, Follower, type KeyFrame, provisionalVoicing } from './follower.js';
import { BAND_HZ, PitchGrid } from './grid.js';

/**
 * The robust tracker on a filter's own `covering` frames, with a pitch for each of them. Every second one is a key frame.
 * It neither looks ahead nor refines a pitch, since a filter gains nothing by either.
 */
export class RoughTracker implements Stage<Spectra> {
  /** A frame between two key frames waits for the later one. */
  readonly latencyFrames = 1;
  private readonly lowBinCount: number;
  private readonly follower: Follower;
  private readonly keyFrame: KeyFrame;
  private readonly finisher: Finisher;
  private heard = 0;

  constructor(
    private readonly layout: StftLayout,
    range: PitchRange,
    next: Stage<PitchFrame>,
  ) {
    this.lowBinCount = Math.floor(BAND_HZ / layout.binHz) + 1;
    const keys = { ...thinnedLayout(layout, 2), binCount: this.lowBinCount };
    const grid = new PitchGrid(range);
    const picker = new CandidatePicker(grid, false);
    const firstSeconds = coveringCentre(layout, 0);
    this.follower = new Follower(keys, grid);
    this.keyFrame = allocateKeyFrame(grid);
    this.finisher = new Finisher({ grid, picker, firstSeconds, keyHopSeconds: keys.hopSeconds }, next);
  }

  push(spectrum: Spectra): void {
    if (this.heard++ % 2 > 0) return;
    const { follower, keyFrame } = this;
    const v = vectors();
    const power = v.slice(v.power(v.load(spectrum), this.layout.fftSize), 0, this.lowBinCount);
    follower.background.update(v, power);
    follower.weigh(v, power, keyFrame);
    keyFrame.voicing = provisionalVoicing(v, keyFrame);
    this.finisher.push(keyFrame);
  }

  flush(): void {
    this.finisher.flush();
  }

  reset(): void {
    this.follower.reset();
    this.finisher.reset();
    this.heard = 0;
  }
}
