import type { FrameHistory } from '../../dsp/frame-history.js';
import type { Stage } from '../../dsp/stage.js';
import { TINY, vectors } from '../../kernels/vectors.js';
import { allocateFrame, CANDIDATE_COUNT, PITCH_HOP_SECONDS, type PitchFrame } from '../track.js';
import { allocateReading, CandidatePicker, clearReading, type Reading, temperedVoicing } from './candidates.js';
import type { PitchGrid } from './grid.js';
import type { Refiner } from './refine.js';

/** Frames that are less likely voiced than this keep the grid's pitch as their guess. */
const REFINED_VOICING = 0.2;
/** Key frames whose pitches are within this ratio lie on one glide. */
const GLIDE_RATIO = 1.35;
/** The share of a glide by which its middle may be off. */
const GLIDE_DOUBT = 0.3;

/** What the path has decided of a key frame. */
export interface Decision {
  /** In proportion to the probability of each pitch. */
  readonly voiced: Float32Array;
  readonly voicing: number;
  readonly voicingBetween: number;
  readonly isSilent: boolean;
}

/** Makes a frame of each key frame and of the one before it, and gives each a second look in its own spectrum. */
export class Finisher implements Stage<Decision> {
  private readonly picker: CandidatePicker;
  private readonly frame = allocateFrame();
  private readonly between = allocateReading();
  private before = allocateReading();
  private after = allocateReading();
  private emitted = 0;

  constructor(
    private readonly grid: PitchGrid,
    private readonly spectra: FrameHistory,
    private readonly refiner: Refiner,
    private readonly next: Stage<PitchFrame>,
  ) {
    this.picker = new CandidatePicker(grid);
  }

  push({ voiced, voicing, voicingBetween, isSilent }: Decision): void {
    const { before, after } = this;
    const v = vectors();
    if (isSilent) clearReading(after);
    else this.picker.pick(v, v.load(voiced), voicing, after);
    if (this.emitted > 0) this.emit(this.bridge(before, after, voicingBetween));
    this.emit(after);
    this.before = after;
    this.after = before;
  }

  flush(): void {
    if (this.emitted < this.spectra.count) this.emit(this.before);
    this.next.flush();
  }

  reset(): void {
    this.refiner.reset();
    this.emitted = 0;
    this.next.reset();
  }

  /** The reading of the frame between two key frames. */
  private bridge(before: Reading, after: Reading, voicingBetween: number): Reading {
    const { between } = this;
    const both = before.voicing * after.voicing;
    const share = after.strengths[0] / (before.strengths[0] + after.strengths[0] + TINY);
    const surer = share > 0.5 ? after : before;
    const ratio = after.candidates[0] / before.candidates[0];
    const isGlide = ratio < GLIDE_RATIO && ratio > 1 / GLIDE_RATIO;
    between.voicing = both + voicingBetween * (before.voicing + after.voicing - 2 * both);
    between.variance = surer.variance + (isGlide ? (GLIDE_DOUBT * (ratio - 1)) ** 2 : 0);
    between.candidates.set(surer.candidates);
    const scale = temperedVoicing(between.voicing) / (temperedVoicing(surer.voicing) + TINY);
    for (let rank = 0; rank < CANDIDATE_COUNT; rank++) between.strengths[rank] = scale * surer.strengths[rank];
    // Halfway, or as near as a quarter of the way to the surer one.
    if (isGlide) between.candidates[0] = before.candidates[0] * (1 + (0.25 + share / 2) * (ratio - 1));
    return between;
  }

  private emit({ candidates, strengths, voicing, variance }: Reading): void {
    const { frame } = this;
    frame.candidates.set(candidates);
    frame.strengths.set(strengths);
    if (voicing > REFINED_VOICING) {
      frame.candidates[0] = this.grid.limit(
        this.refiner.refine(this.spectra.at(this.emitted), candidates[0], variance),
      );
    }
    frame.time = this.emitted++ / Math.round(1 / PITCH_HOP_SECONDS);
    frame.guess = frame.candidates[0];
    frame.confidence = strengths[0];
    frame.f0 = voicing > 0.5 ? frame.guess : 0;
    this.next.push(frame);
  }
}
