import type { Stage } from '../../dsp/stage.js';
import type { Spectra } from '../../dsp/stft.js';
import { type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import { allocateFrame, PITCH_HOP_SECONDS, type PitchFrame, type PitchRange } from '../track.js';
import { CandidatePicker } from './candidates.js';
import { FeatureStage, type Features } from './features.js';
import { PitchGrid, robustLayout, STEPS_PER_OCTAVE } from './grid.js';
import { applyToOne, Network } from './network.js';
import { type States, VoiceModel } from './path.js';
import { Refiner } from './refine.js';
import { T } from './tune.js';
import { VOICING_LOOKAHEAD, VoicingContext } from './voicing.js';
import weights from './weights.json';

export { robustLayout };

export interface RobustTrackerOptions extends PitchRange {
  /** Decide each frame within 80 ms of its centre, where offline the tracker looks a few seconds ahead. */
  live: boolean;
}

/** The live look-ahead, less the resampler's millisecond. */
const LIVE_SECONDS = 0.079;
const OFFLINE_BATCH_FRAMES = 160;
const OFFLINE_LAG_FRAMES = 40;

/** What is kept of a frame until it is decided. */
interface Pending {
  /** How well each pitch fits, with a mean of 1. */
  fit: Float32Array;
  /** How much likelier the frame is if voiced. */
  voicingRatio: number;
  /** The states' weights given the frames so far, and then given the later ones too. */
  voiced: Float32Array;
  unvoiced: Float32Array;
  voicing: number;
  samples: Float32Array;
  isSilent: boolean;
}

/** Tracks the pitch in one channel of spectra, which are laid out by `robustLayout` and centred. */
export class RobustTracker implements Stage<Spectra> {
  /** The most frames that follow a frame before it is handed on. */
  readonly latencyFrames: number;
  /** Live, the pitch of the newest frame as far as it can be told yet; 0 if unvoiced. */
  provisionalF0 = 0;
  private readonly grid: PitchGrid;
  private readonly features: FeatureStage;
  private readonly pitchNetwork: Network;
  private readonly voicingLayers = (((globalThis as any).WEIGHTS as typeof weights) ?? weights).voicing.map((layer) =>
    Float32Array.from(layer),
  );
  private readonly context = new VoicingContext();
  private readonly model: VoiceModel;
  private readonly picker: CandidatePicker;
  private readonly refiner: Refiner;
  private readonly pending: Pending[];
  private readonly states = {} as States;
  private readonly frame = allocateFrame();
  private readonly batch: number;
  private noise!: Float32Array;
  private weighed = 0;
  private advanced = 0;
  private decided = 0;
  private readonly t = {
    sharp: T('sharp', 0.6),
    vs: T('vs', 0.6),
    vb: T('vb', -2),
    fine: T('fine', 1),
    floor: T('floor', 0.003),
    na: T('na', 1),
  };

  constructor(
    private readonly options: RobustTrackerOptions,
    private readonly next: Stage<PitchFrame>,
  ) {
    const layout = robustLayout(options);
    const grid = new PitchGrid(options);
    this.grid = grid;
    this.features = new FeatureStage(layout, grid, options.live, (v, features) => this.weigh(v, features));
    const pitchLayers = (((globalThis as any).WEIGHTS as typeof weights) ?? weights).pitch.map((layer) =>
      Float32Array.from(layer),
    );
    this.pitchNetwork = new Network(pitchLayers, this.features.starts, grid.count);
    this.model = new VoiceModel(grid.usedCount);
    this.picker = new CandidatePicker(grid);
    this.refiner = new Refiner(layout);
    const liveLag = Math.floor((LIVE_SECONDS - layout.window.length / 2 / layout.sampleRate) / PITCH_HOP_SECONDS);
    this.batch = options.live ? 1 : OFFLINE_BATCH_FRAMES;
    this.pending = Array.from({ length: this.batch + (options.live ? liveLag : OFFLINE_LAG_FRAMES) }, () => ({
      fit: new Float32Array(grid.usedCount),
      voicingRatio: 1,
      voiced: new Float32Array(grid.usedCount),
      unvoiced: new Float32Array(grid.usedCount),
      voicing: 0,
      samples: new Float32Array(layout.window.length),
      isSilent: false,
    }));
    this.latencyFrames = this.features.latencyFrames + this.pending.length - 1;
  }

  push(spectra: Spectra): void {
    this.features.push(spectra);
  }

  flush(): void {
    this.features.flush();
    for (let padding = 1; this.advanced < this.weighed; padding++) {
      this.context.repeat();
      if (this.weighed + padding > VOICING_LOOKAHEAD) this.advance(vectors());
    }
    this.decide(this.weighed);
    this.next.flush();
  }

  reset(): void {
    this.features.reset();
    this.context.reset();
    this.provisionalF0 = 0;
    this.weighed = 0;
    this.advanced = 0;
    this.decided = 0;
    this.next.reset();
  }

  private at(index: number): Pending {
    return this.pending[index % this.pending.length];
  }

  private weigh(v: Vectors, features: Features): void {
    const newest = this.at(this.weighed++);
    const count = this.grid.usedCount;
    const logOdds = v.slice(this.pitchNetwork.apply(v, features.views), 0, count);
    this.context.add(v, features, logOdds);
    const highest = v.maximum(logOdds);
    const fit = v.exp(v.clamp(v.affine(logOdds, this.t.sharp, -this.t.sharp * highest), -30, 0));
    v.store(newest.fit, v.affine(fit, (count / v.sum(fit)) ** this.t.na, this.t.floor));
    v.store(newest.samples, features.samples);
    newest.voicingRatio = Math.exp(Math.max(-4, Math.min(4, this.t.vs * (highest + 1))));
    newest.isSilent = features.isSilent;
    this.noise = features.noise;
    if (this.weighed > VOICING_LOOKAHEAD) this.advance(v);
    if (this.options.live) this.guessNewest(v);
    if (this.weighed - this.decided === this.pending.length) this.decide(this.decided + this.batch);
  }

  private likelihood(v: Vectors, index: number): Vector {
    const { fit, voicingRatio } = this.at(index);
    return v.affine(v.load(fit), voicingRatio, 0);
  }

  private readonly lastVoiced: Float32Array[] = [];

  private loadLatest(v: Vectors): void {
    if (this.advanced === 0) this.model.flat(v, this.states);
    else {
      this.states.voiced = v.load(this.lastVoiced[0]);
      this.states.unvoiced = v.load(this.lastVoiced[1]);
    }
  }

  private advance(v: Vectors): void {
    const current = this.at(this.advanced);
    const logOdds = current.isSilent ? -20 : applyToOne(v, this.voicingLayers, v.load(this.context.inputs));
    current.voicingRatio = Math.exp(this.t.vs * Math.max(-15, Math.min(15, logOdds)) + this.t.vb);
    this.loadLatest(v);
    this.model.forward(v, this.states, this.likelihood(v, this.advanced++));
    v.store(current.voiced, this.states.voiced);
    v.store(current.unvoiced, this.states.unvoiced);
    this.lastVoiced[0] = current.voiced;
    this.lastVoiced[1] = current.unvoiced;
  }

  private guessNewest(v: Vectors): void {
    const { states, frame } = this;
    this.loadLatest(v);
    for (let index = this.advanced; index < this.weighed; index++)
      this.model.forward(v, states, this.likelihood(v, index));
    this.picker.pick(v, states.voiced, 1, frame);
    this.provisionalF0 = v.sum(states.voiced) > v.sum(states.unvoiced) ? frame.candidates[0] : 0;
  }

  /** Hands on the frames before `end`, in the light of all that are pending. */
  private decide(end: number): void {
    const { states } = this;
    const v = vectors();
    this.model.flat(v, states);
    for (let index = this.weighed - 1; index >= this.decided; index--) {
      const likelihood = this.likelihood(v, index);
      if (index < end) {
        const pending = this.at(index);
        const voiced = v.mul(v.load(pending.voiced), states.voiced);
        const voicedSum = v.sum(voiced);
        pending.voicing = voicedSum / (voicedSum + v.dot(v.load(pending.unvoiced), states.unvoiced));
        v.store(pending.fit, voiced);
      }
      this.model.backward(v, states, likelihood);
    }
    while (this.decided < end) this.emit();
  }

  private emit(): void {
    const { frame, options } = this;
    const { fit, voicing, samples, isSilent } = this.at(this.decided);
    frame.time = this.decided++ / Math.round(1 / PITCH_HOP_SECONDS);
    if (isSilent) {
      frame.candidates.fill(0);
      frame.strengths.fill(0);
    } else {
      const v = vectors();
      this.picker.pick(v, v.load(fit), voicing, frame);
      if (voicing > 0.3 && this.t.fine) {
        const variance = this.picker.variance * (Math.LN2 / STEPS_PER_OCTAVE) ** 2;
        frame.candidates[0] = this.refiner.refine(v, samples, this.noise, frame.candidates[0], variance);
      }
      frame.candidates[0] = Math.max(options.fmin, Math.min(options.fmax, frame.candidates[0]));
    }
    frame.guess = frame.candidates[0];
    frame.confidence = frame.strengths[0];
    frame.f0 = voicing > 0.5 ? frame.guess : 0;
    this.next.push(frame);
  }
}
