import { PresentChannels } from '../channels/present-channels.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import type { Stage } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { writeDelay } from './delay.ts';
import { BeamGrid } from './grid.ts';
import { BeamLearner } from './learner.ts';
import type { Talker } from './talker.ts';

/** Settings of an `AdaptiveBeam`. */
export interface AdaptiveBeamOptions {
  layout: StftLayout;
  channelCount: number;
  /** How long frames wait, so that their beam is also learnt from what follows them. 0 is live. */
  lookAheadSeconds: number;
  /** Seconds by which the talker reaches each channel. Without them, the beam finds and follows the talkers itself. */
  delays?: ArrayLike<number>;
}

/** A block's learning can take until the next is complete, and reads frames from its start. */
const LEARNING_SECONDS = 0.4;
/** Live, how long a channel must have been back before the beam is given up for one that uses it. */
const LIVE_PROBATION_SECONDS = 0.5;
const SETTLING_SECONDS = 15;
const SETTLED_BLOCK_STEP = 3;
/** Within a block, the evidence and the lead (evidence × seconds) that another talker needs to take single frames. */
const FRAME_MARGIN = 0.05;
const FRAME_LEAD = 0.005;

/**
 * An MVDR beam that needs no geometry: it passes the talker unchanged, in time with the first channel that is present,
 * and leaves the least noise. Steered by the max-SNR eigenvector, it remembers several talkers and changes between them
 * from frame to frame.
 */
export class AdaptiveBeam implements Stage<Spectra> {
  private readonly options: AdaptiveBeamOptions;
  private readonly next: Stage<Spectra>;
  readonly latencyFrames: number;
  private readonly grid: BeamGrid;
  private readonly history: FrameHistory;
  private readonly output: Spectra;
  private present!: PresentChannels;
  private learner!: BeamLearner;
  private emitted = 0;
  private owesStep = false;

  constructor(options: AdaptiveBeamOptions, next: Stage<Spectra>) {
    this.options = options;
    this.next = next;
    const { layout, channelCount, lookAheadSeconds } = options;
    this.latencyFrames = Math.round(lookAheadSeconds / layout.hopSeconds);
    this.grid = new BeamGrid(layout, channelCount);
    const capacity = this.latencyFrames + Math.ceil(LEARNING_SECONDS / layout.hopSeconds);
    this.history = new FrameHistory(2 * layout.width * channelCount, capacity);
    this.output = allocateSpectra(layout, 1);
    this.start();
  }

  push(spectra: Spectra): void {
    const { history, present } = this;
    this.idle();
    history.add().set(spectra);
    const hasLost = present.update(spectra);
    // With no channel left, those that are waiting to return cannot wait any longer.
    if (present.count === 0 && present.readmit(history.count - 1)) this.startLearning();
    else if (hasLost) this.learner.leaveOutAbsent();
    if (history.count % this.learner.period === 0) this.beginBlock(history.count / this.learner.period - 1);
    this.owesStep = true;
    if (history.count > this.latencyFrames) this.emit();
  }

  idle(): void {
    if (this.owesStep) this.learner.step();
    this.owesStep = false;
  }

  flush(): void {
    this.learner.finish();
    while (this.emitted < this.history.count) this.emit();
    this.next.flush();
  }

  reset(): void {
    this.history.reset();
    this.start();
    this.next.reset();
  }

  private start(): void {
    this.present = new PresentChannels(this.options.channelCount, this.options.layout.width);
    this.emitted = 0;
    this.owesStep = false;
    this.startLearning();
  }

  private startLearning(): void {
    const { layout, delays } = this.options;
    const steering = delays && steeringOf(layout, delays);
    const mode = this.latencyFrames > 0 ? 'offline' : 'live';
    this.learner = new BeamLearner(this.grid, this.history, this.present, mode, steering);
  }

  /** Offline, a settled beam loses nothing by learning from one block in a few while the talker stays. */
  private beginBlock(block: number): void {
    const isSettled = this.latencyFrames > 0 && this.history.count * this.options.layout.hopSeconds > SETTLING_SECONDS;
    this.learner.begin(block, isSettled && this.learner.turns.isCalm && block % SETTLED_BLOCK_STEP > 0);
  }

  /** Offline, learns from the frames that are waiting. */
  private review(): void {
    const { learner, history } = this;
    if (this.latencyFrames === 0) return;
    learner.review(Math.ceil(this.emitted / learner.period), Math.floor(history.count / learner.period));
  }

  private emit(): void {
    const { history } = this;
    // A channel returns once every frame to come holds it. Nothing is known of it, so learning starts afresh.
    const probation = this.latencyFrames > 0 ? 0 : LIVE_PROBATION_SECONDS / this.options.layout.hopSeconds;
    const hasReturned = this.present.readmit(this.emitted - probation);
    if (hasReturned) {
      this.startLearning();
      this.review();
    }
    if (hasReturned || this.emitted === 0) this.review();
    const { learner } = this;
    const v = vectors();
    v.store(this.output, this.bestBeam(v, v.load(history.at(this.emitted)), learner.speakerAt(this.emitted)));
    this.emitted++;
    this.next.push(this.output);
  }

  /** The block's speaker is favoured, but a turn seldom starts on a block's edge. */
  private bestBeam(v: Vectors, frame: Vector, speaker: Talker): Vector {
    const { talkers } = this.learner.turns;
    let best = speaker.beam(v, frame);
    if (talkers.length === 1) return best;
    let bestStanding = this.advance(v, speaker, best, 0);
    for (const talker of talkers) {
      if (talker === speaker) continue;
      const beam = talker.beam(v, frame);
      if (this.advance(v, talker, beam, FRAME_MARGIN) <= bestStanding) continue;
      best = beam;
      bestStanding = talker.standing;
    }
    for (const talker of talkers) talker.standing = Math.max(talker.standing - bestStanding, -FRAME_LEAD);
    if (!talkers.includes(speaker)) speaker.standing = Math.max(speaker.standing - bestStanding, -FRAME_LEAD);
    return best;
  }

  private advance(v: Vectors, talker: Talker, beam: Vector, margin: number): number {
    const { width, hopSeconds } = this.options.layout;
    talker.standing += (talker.evidence(v, v.norms(beam, width)) - margin) * hopSeconds;
    return talker.standing;
  }
}

function steeringOf(layout: StftLayout, delays: ArrayLike<number>): Spectra {
  const steering = allocateSpectra(layout, delays.length);
  for (let channel = 0; channel < delays.length; channel++) {
    writeDelay(steering, layout, channel, delays[channel], 1 / Math.sqrt(delays.length), 0, layout.binCount);
  }
  return steering;
}
