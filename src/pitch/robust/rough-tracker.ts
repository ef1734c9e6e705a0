import type { Stage } from '../../dsp/stage.ts';
import { coveringCentre, type Spectra, type StftLayout, thinnedLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors, vectors } from '../../kernels/vectors.ts';
import type { PitchFrame, PitchRange } from '../track.ts';
import { CandidatePicker } from './candidates.ts';
import { Finisher } from './finisher.ts';
import { allocateKeyFrame, Follower, type KeyFrame, provisionalVoicing } from './follower.ts';
import { BAND_HZ, PitchGrid } from './grid.ts';

/** The first frames are judged only once the background is known from this much sound, or hum would pass for a voice. */
const OPENING_SECONDS = 3;

/**
 * The robust tracker on a filter's own `covering` frames, with a pitch for each of them. Every second one is a key frame.
 * After the opening it does not look ahead, and it refines no pitch, since a filter gains nothing by either.
 */
export class RoughTracker implements Stage<Spectra> {
  private readonly layout: StftLayout;
  /** The most frames that follow a frame before its pitch is handed on. */
  readonly latencyFrames: number;
  /** The periodograms of the opening's key frames. */
  private readonly opening: Kept[];
  private readonly lowBinCount: number;
  private readonly follower: Follower;
  private readonly keyFrame: KeyFrame;
  private readonly finisher: Finisher;
  private heard = 0;

  constructor(layout: StftLayout, range: PitchRange, next: Stage<PitchFrame>) {
    this.layout = layout;
    this.lowBinCount = Math.floor(BAND_HZ / layout.binHz) + 1;
    const keys = { ...thinnedLayout(layout, 2), binCount: this.lowBinCount };
    const grid = new PitchGrid(range);
    const picker = new CandidatePicker(grid, false);
    const firstSeconds = coveringCentre(layout, 0);
    this.opening = Array.from(
      { length: Math.round(OPENING_SECONDS / keys.hopSeconds) },
      () => new Kept(this.lowBinCount),
    );
    this.latencyFrames = 2 * this.opening.length;
    this.follower = new Follower(keys, grid);
    this.keyFrame = allocateKeyFrame(grid);
    this.finisher = new Finisher({ grid, picker, firstSeconds, keyHopSeconds: keys.hopSeconds }, next);
  }

  push(spectrum: Spectra): void {
    const key = this.heard++ / 2;
    if (!Number.isInteger(key)) return;
    if (key === this.opening.length) this.endOpening(key);
    const v = vectors();
    const power = v.slice(v.power(v.load(spectrum), this.layout.fftSize), 0, this.lowBinCount);
    this.follower.background.update(v, power);
    if (key < this.opening.length) v.keep(this.opening[key], power);
    else this.decide(v, power);
  }

  flush(): void {
    const keyCount = Math.ceil(this.heard / 2);
    if (keyCount <= this.opening.length) this.endOpening(keyCount);
    this.finisher.flush();
  }

  reset(): void {
    this.follower.reset();
    this.finisher.reset();
    this.heard = 0;
  }

  private endOpening(keyCount: number): void {
    for (const power of this.opening.slice(0, keyCount)) {
      const v = vectors();
      this.decide(v, v.recall(power));
    }
  }

  private decide(v: Vectors, power: Vector): void {
    const { keyFrame } = this;
    this.follower.weigh(v, power, keyFrame);
    keyFrame.voicing = provisionalVoicing(v, keyFrame);
    this.finisher.push(keyFrame);
  }
}
