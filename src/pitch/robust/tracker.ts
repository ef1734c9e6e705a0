import { allocateChannels } from '../../dsp/audio.js';
import type { Stage } from '../../dsp/stage.js';
import type { Spectra } from '../../dsp/stft.js';
import { type Vectors, vectors } from '../../kernels/vectors.js';
import { allocateFrame, PITCH_HOP_SECONDS, type PitchFrame, type PitchRange } from '../track.js';
import { CandidatePicker } from './candidates.js';
import { type Evidence, Judge } from './evidence.js';
import { FeatureStage, type Features } from './features.js';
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
/** Offline, frames are decided in batches, and the last of a batch still has this many after it. */
const OFFLINE_BATCH_FRAMES = 160;
const OFFLINE_LAG_FRAMES = 40;
/** Frames that are less likely voiced than this keep the grid's pitch as their guess. */
const REFINED_VOICING = 0.3;

/** What is kept of a frame until it is handed on. The backward pass turns `voiced` into the pitches' final weights. */
interface Pending extends Evidence, SavedPass {
  readonly samples: Float32Array;
  voicing: number;
  isSilent: boolean;
}

/** Tracks the pitch in one channel of spectra, which are laid out by `robustLayout` and centred. */
export class RobustTracker implements Stage<Spectra> {
  /** The most frames that follow a frame before it is handed on. */
  readonly latencyFrames: number;
  /** The pitch of the newest frame as far as it can be told yet; 0 if unvoiced, and always offline. */
  provisionalF0 = 0;
  private readonly grid: PitchGrid;
  private readonly features: FeatureStage;
  private readonly judge: Judge;
  private readonly pass: PathPass;
  private readonly picker: CandidatePicker;
  private readonly refiner: Refiner;
  private readonly pending: Pending[];
  private readonly live: boolean;
  private readonly frame = allocateFrame();
  private weighed = 0;
  private decided = 0;

  constructor(
    options: RobustTrackerOptions,
    private readonly next: Stage<PitchFrame>,
  ) {
    const layout = robustLayout(options);
    this.live = options.live;
    this.grid = new PitchGrid(options);
    this.features = new FeatureStage(layout, this.grid, this.live, (v, features) => this.weigh(v, features));
    this.judge = new Judge(this.grid, this.features.views.starts);
    this.pass = new PathPass(this.grid.usedCount);
    this.picker = new CandidatePicker(this.grid);
    this.refiner = new Refiner(layout, this.features.background.noise.power);
    const liveLag = Math.floor((LIVE_SECONDS - layout.window.length / 2 / layout.sampleRate) / PITCH_HOP_SECONDS);
    this.pending = Array.from({ length: this.live ? 1 + liveLag : OFFLINE_BATCH_FRAMES + OFFLINE_LAG_FRAMES }, () => {
      const [likelihood, voiced, unvoiced] = allocateChannels(3, this.grid.usedCount);
      const samples = new Float32Array(layout.window.length);
      return { likelihood, agility: 0.5, leaping: 0.5, voiced, unvoiced, samples, voicing: 0.5, isSilent: false };
    });
    this.latencyFrames = this.features.latencyFrames + this.pending.length - 1;
  }

  push(spectra: Spectra): void {
    this.features.push(spectra);
  }

  flush(): void {
    this.features.flush();
    this.decide(this.weighed);
    this.next.flush();
  }

  reset(): void {
    this.features.reset();
    this.judge.reset();
    this.refiner.reset();
    this.provisionalF0 = 0;
    this.weighed = 0;
    this.decided = 0;
    this.next.reset();
  }

  private at(index: number): Pending {
    return this.pending[index % this.pending.length];
  }

  private weigh(v: Vectors, features: Features): boolean {
    const { pass } = this;
    const newest = this.at(this.weighed);
    const last = this.weighed > 0 ? this.at(this.weighed - 1) : undefined;
    let isPlain = false;
    if (last && features.isRepeat) this.judge.repeat(last, newest);
    else isPlain = this.judge.weigh(v, features, newest);
    v.store(newest.samples, features.samples);
    newest.isSilent = features.isSilent;
    pass.start(v, last);
    pass.forward(v, newest);
    pass.save(v, newest);
    if (this.live) this.provisionalF0 = this.newestPitch(v);
    if (++this.weighed - this.decided === this.pending.length) {
      this.decide(this.decided + (this.live ? 1 : OFFLINE_BATCH_FRAMES));
    }
    return isPlain;
  }

  private newestPitch(v: Vectors): number {
    if (v.sum(this.pass.voiced) <= v.sum(this.pass.unvoiced)) return 0;
    this.picker.pick(v, this.pass.voiced, 1, this.frame);
    return this.frame.candidates[0];
  }

  /** Hands on the frames before `end`, in the light of all that are pending. */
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
    while (this.decided < end) this.emit();
  }

  private emit(): void {
    const { frame, picker } = this;
    const { candidates, strengths } = frame;
    const { voiced, voicing, samples, isSilent } = this.at(this.decided);
    if (isSilent) {
      candidates.fill(0);
      strengths.fill(0);
    } else {
      const v = vectors();
      picker.pick(v, v.load(voiced), voicing, frame);
      if (voicing > REFINED_VOICING) {
        candidates[0] = this.grid.limit(this.refiner.refine(v, samples, candidates[0], picker.variance));
      }
    }
    frame.time = this.decided++ / Math.round(1 / PITCH_HOP_SECONDS);
    frame.guess = candidates[0];
    frame.confidence = strengths[0];
    frame.f0 = voicing > 0.5 ? frame.guess : 0;
    this.next.push(frame);
  }
}
