import { allocateChannels } from '../../dsp/audio.js';
import { FrameHistory } from '../../dsp/frame-history.js';
import type { Stage } from '../../dsp/stage.js';
import type { Spectra } from '../../dsp/stft.js';
import { type Vectors, vectors } from '../../kernels/vectors.js';
import { PITCH_HOP_SECONDS, type PitchFrame, type PitchRange } from '../track.js';
import { allocateReading, CandidatePicker } from './candidates.js';
import { type Evidence, Judge } from './evidence.js';
import { Features, OFFLINE_LEAD } from './features.js';
import { Finisher } from './finisher.js';
import { PitchGrid, robustLayout } from './grid.js';
import { PathPass, type SavedPass } from './path.js';
import { Refiner } from './refine.js';

export { robustLayout };

export interface RobustTrackerOptions extends PitchRange {
  /** Decide each frame within 80 ms of its centre, where offline the tracker looks a few seconds ahead. */
  live: boolean;
}

/** The live look-ahead, less the resampler's millisecond. */
const LIVE_SECONDS = 0.079;
/** Offline, key frames are decided in batches, and the last of a batch still has this many after it. */
const OFFLINE_BATCH = 100;
const OFFLINE_LAG = 15;

/** What is kept of a key frame until it is handed on. The backward pass turns `voiced` into the pitches' final weights. */
interface Pending extends Evidence, SavedPass {
  voicing: number;
}

/** Tracks the pitch in one channel of spectra, which are laid out by `robustLayout` and centred. */
export class RobustTracker implements Stage<Spectra> {
  /** The most frames that follow a frame before it is handed on. */
  readonly latencyFrames: number;
  /** The pitch of the newest key frame as far as it can be told yet; 0 if unvoiced, and always offline. */
  provisionalF0 = 0;
  private readonly spectra: FrameHistory;
  private readonly features: Features;
  private readonly judge: Judge;
  private readonly pass: PathPass;
  private readonly picker: CandidatePicker;
  private readonly provisional = allocateReading();
  private readonly finisher: Finisher;
  private readonly pending: Pending[];
  private readonly live: boolean;
  /** Key frames by which the background runs ahead of those that are weighed. */
  private readonly lead: number;
  private weighed = 0;
  private decided = 0;

  constructor(options: RobustTrackerOptions, next: Stage<PitchFrame>) {
    const layout = robustLayout(options);
    const grid = new PitchGrid(options);
    const liveFrames = Math.floor((LIVE_SECONDS - layout.window.length / 2 / layout.sampleRate) / PITCH_HOP_SECONDS);
    this.live = options.live;
    this.lead = this.live ? 0 : OFFLINE_LEAD;
    this.pending = Array.from({ length: this.live ? (liveFrames + 1) >> 1 : OFFLINE_BATCH + OFFLINE_LAG }, () => {
      const [likelihood, voiced, unvoiced] = allocateChannels(3, grid.usedCount);
      return {
        likelihood,
        agility: 0.5,
        leaping: 0.5,
        voicingBetween: 0.5,
        isSilent: false,
        voiced,
        unvoiced,
        voicing: 0.5,
      };
    });
    // A frame between two key frames waits for the later one.
    this.latencyFrames = 2 * (this.lead + this.pending.length) - 1;
    this.spectra = new FrameHistory(2 * layout.width, this.latencyFrames + 1);
    this.features = new Features(layout, grid);
    this.judge = new Judge(grid, this.features.views.starts);
    this.pass = new PathPass(grid.usedCount);
    this.picker = new CandidatePicker(grid);
    this.finisher = new Finisher(grid, this.spectra, new Refiner(layout, this.features.background.noise.power), next);
  }

  push(spectrum: Spectra): void {
    const { spectra } = this;
    spectra.add().set(spectrum);
    if (spectra.count % 2 === 0) return;
    const v = vectors();
    this.features.hear(v, v.load(spectrum));
    if (spectra.count > 2 * this.lead) this.weigh();
  }

  flush(): void {
    while (2 * this.weighed < this.spectra.count) this.weigh();
    this.decide(this.weighed);
    this.finisher.flush();
  }

  reset(): void {
    for (const part of [this.spectra, this.features, this.judge, this.finisher]) part.reset();
    this.provisionalF0 = 0;
    this.weighed = 0;
    this.decided = 0;
  }

  private at(index: number): Pending {
    return this.pending[index % this.pending.length];
  }

  private weigh(): void {
    const { features, pass } = this;
    const newest = this.at(this.weighed);
    const v = vectors();
    features.describe(v, v.load(this.spectra.at(2 * this.weighed)));
    this.judge.weigh(v, features, newest);
    pass.start(v, this.weighed > 0 ? this.at(this.weighed - 1) : undefined);
    pass.forward(v, newest);
    pass.save(v, newest);
    if (this.live) this.provisionalF0 = this.newestPitch(v);
    if (++this.weighed - this.decided === this.pending.length)
      this.decide(this.decided + (this.live ? 1 : OFFLINE_BATCH));
  }

  private newestPitch(v: Vectors): number {
    if (v.sum(this.pass.voiced) <= v.sum(this.pass.unvoiced)) return 0;
    this.picker.pick(v, this.pass.voiced, 1, this.provisional);
    return this.provisional.candidates[0];
  }

  /** Hands on the key frames before `end`, in the light of all that are pending. */
  private decide(end: number): void {
    const { pass } = this;
    const v = vectors();
    pass.start(v);
    for (let index = this.weighed - 1; index >= this.decided; index--) {
      const pending = this.at(index);
      if (index < end) {
        const voiced = v.mul(v.load(pending.voiced), pass.voiced);
        const voicedSum = v.sum(voiced);
        pending.voicing = voicedSum / (voicedSum + v.dot(v.load(pending.unvoiced), pass.unvoiced));
        v.store(pending.voiced, voiced);
      }
      if (index > this.decided) pass.backward(v, pending);
    }
    while (this.decided < end) this.finisher.push(this.at(this.decided++));
  }
}
