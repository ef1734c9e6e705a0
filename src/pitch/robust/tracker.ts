import type { Stage } from '../../dsp/stage.ts';
import type { Spectra, StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vectors, vectors } from '../../kernels/vectors.ts';
import type { PitchFrame, PitchRange } from '../track.ts';
import { allocateReading, CandidatePicker } from './candidates.ts';
import { backgroundLead } from './features.ts';
import { Finisher } from './finisher.ts';
import { allocateKeyFrame, Follower, type KeyFrame, provisionalVoicing } from './follower.ts';
import { KEY_HOP_SECONDS, PitchGrid, robustLayout } from './grid.ts';
import { PathPass } from './path.ts';
import { Refiner } from './refine.ts';

export interface RobustTrackerOptions extends PitchRange {
  /** Decide each frame within 80 ms of its centre, where offline the tracker looks a few seconds ahead. */
  live: boolean;
  /** Default true. */
  runnersUp?: boolean;
}

/** The live look-ahead, less the resampler's millisecond. */
const LIVE_SECONDS = 0.079;
/** Offline, key frames are decided in batches, and the last of a batch still has this many after it. */
const OFFLINE_BATCH = 100;
const OFFLINE_LAG = 15;

/** Tracks the pitch in one channel of key frames, which are laid out by `robustLayout` and centred. */
export class RobustTracker implements Stage<Spectra> {
  /** The most key frames that follow a frame before it is handed on. */
  readonly latencyFrames: number;
  /** The pitch of the newest key frame as far as it can be told yet; 0 if unvoiced, and always offline. */
  provisionalF0 = 0;
  /** A ring of the key frames that have yet to be handed on, and of the one before them. */
  private readonly spectra: Kept[];
  private readonly layout: StftLayout;
  private readonly follower: Follower;
  private readonly pass: PathPass;
  private readonly provisionalPicker: CandidatePicker;
  private readonly provisional = allocateReading();
  private readonly finisher: Finisher;
  /** The key frames that have been weighed, but not yet handed on. */
  private readonly pending: KeyFrame[];
  private readonly live: boolean;
  private readonly lead: number;
  private heard = 0;
  private weighed = 0;
  private decided = 0;

  constructor(options: RobustTrackerOptions, next: Stage<PitchFrame>) {
    const layout = robustLayout(options);
    const grid = new PitchGrid(options);
    const liveHops = (LIVE_SECONDS - layout.window.length / 2 / layout.sampleRate) / layout.hopSeconds;
    this.live = options.live;
    this.lead = backgroundLead(layout, this.live);
    this.pending = Array.from({ length: this.live ? Math.round(liveHops) : OFFLINE_BATCH + OFFLINE_LAG }, () =>
      allocateKeyFrame(grid),
    );
    // A frame between two key frames waits for the later one.
    this.latencyFrames = this.lead + this.pending.length - 0.5;
    this.spectra = Array.from({ length: this.lead + this.pending.length + 1 }, () => new Kept(2 * layout.width));
    this.layout = layout;
    this.follower = new Follower(layout, grid);
    this.pass = new PathPass(grid.usedCount);
    this.provisionalPicker = new CandidatePicker(grid, false);
    const picker = new CandidatePicker(grid, options.runnersUp ?? true);
    const refiner = new Refiner(layout, this.spectra, this.follower.background.noise.power);
    this.finisher = new Finisher({ grid, picker, refiner, firstSeconds: 0, keyHopSeconds: KEY_HOP_SECONDS }, next);
  }

  push(spectrum: Spectra): void {
    const v = vectors();
    const loaded = v.load(spectrum);
    v.keep(this.spectra[this.heard++ % this.spectra.length], loaded);
    this.follower.background.update(v, v.power(loaded, this.layout.fftSize));
    if (this.heard > this.lead) this.weigh();
  }

  flush(): void {
    while (this.weighed < this.heard) this.weigh();
    this.decide(this.weighed);
    this.finisher.flush();
  }

  reset(): void {
    this.follower.reset();
    this.finisher.reset();
    this.provisionalF0 = 0;
    this.heard = 0;
    this.weighed = 0;
    this.decided = 0;
  }

  private at(index: number): KeyFrame {
    return this.pending[index % this.pending.length];
  }

  private weigh(): void {
    const newest = this.at(this.weighed);
    const v = vectors();
    const spectrum = v.recall(this.spectra[this.weighed % this.spectra.length]);
    this.follower.weigh(v, v.power(spectrum, this.layout.fftSize), newest);
    if (this.live) this.provisionalF0 = this.provisionalPitch(v, newest);
    if (++this.weighed - this.decided === this.pending.length)
      this.decide(this.decided + (this.live ? 1 : OFFLINE_BATCH));
  }

  private provisionalPitch(v: Vectors, frame: KeyFrame): number {
    if (provisionalVoicing(v, frame) <= 0.5) return 0;
    this.provisionalPicker.pick(v, v.recall(frame.voiced), 1, this.provisional);
    return this.provisional.candidates[0];
  }

  /** Hands on the key frames before `end`, in the light of all that are pending, by a backward pass. */
  private decide(end: number): void {
    const { pass } = this;
    const v = vectors();
    pass.start(v);
    for (let index = this.weighed - 1; index >= this.decided; index--) {
      const pending = this.at(index);
      if (index < end) {
        const voiced = v.mul(v.recall(pending.voiced), pass.voiced);
        const voicedSum = v.sum(voiced);
        pending.voicing = voicedSum / (voicedSum + v.dot(v.recall(pending.unvoiced), pass.unvoiced));
        v.keep(pending.voiced, voiced);
      }
      if (index > this.decided) pass.backward(v, pending);
    }
    while (this.decided < end) this.finisher.push(this.at(this.decided++));
  }
}
