import type { Stage } from '../../dsp/stage.ts';
import { TINY, vectors } from '../../kernels/vectors.ts';
import { allocateFrame, CANDIDATE_COUNT, type PitchFrame } from '../track.ts';
import { allocateReading, type CandidatePicker, clearReading, type Reading, temper } from './candidates.ts';
import type { KeyFrame } from './follower.ts';
import type { PitchGrid } from './grid.ts';
import type { Refiner } from './refine.ts';

/** Frames that are less likely voiced than this keep the grid's pitch as their guess. */
const REFINED_VOICING = 0.2;
/** Key frames whose pitches are within this ratio lie on one glide. */
const GLIDE_RATIO = 1.35;
/** The share of a glide by which its middle may be off. */
const GLIDE_DOUBT = 0.3;

export interface FinisherOptions {
  grid: PitchGrid;
  picker: CandidatePicker;
  /** Takes a second look at each frame's spectrum. */
  refiner?: Refiner;
  /** The time of the first key frame, and from each to the next. */
  firstSeconds: number;
  keyHopSeconds: number;
}

/** Hands on each key frame and a frame between it and the last. */
export class Finisher implements Stage<KeyFrame> {
  private readonly options: FinisherOptions;
  private readonly next: Stage<PitchFrame>;
  private readonly frame = allocateFrame();
  private readonly between = allocateReading();
  private before = allocateReading();
  private after = allocateReading();
  private keyCount = 0;

  constructor(options: FinisherOptions, next: Stage<PitchFrame>) {
    this.options = options;
    this.next = next;
  }

  push({ voiced, voicing, voicingBetween, isSilent }: KeyFrame): void {
    const { before, after } = this;
    const v = vectors();
    if (isSilent) clearReading(after);
    else this.options.picker.pick(v, v.recall(voiced), voicing, after);
    const key = this.keyCount++;
    this.refine(after, key);
    if (key > 0) {
      const between = this.bridge(before, after, voicingBetween);
      this.refine(between, key - 0.5);
      this.emit(between, key - 0.5);
    }
    this.emit(after, key);
    this.before = after;
    this.after = before;
  }

  /** The frame after the last key frame may lie past the stream's end. */
  flush(): void {
    if (this.keyCount > 0) this.emit(this.before, this.keyCount - 0.5);
    this.next.flush();
  }

  reset(): void {
    this.options.refiner?.reset();
    this.keyCount = 0;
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
    const scale = temper(between.voicing) / (temper(surer.voicing) + TINY);
    for (let rank = 0; rank < CANDIDATE_COUNT; rank++) {
      between.candidates[rank] = surer.candidates[rank];
      between.strengths[rank] = scale * surer.strengths[rank];
    }
    // Halfway, or as near as a quarter of the way to the surer one.
    if (isGlide) between.candidates[0] = before.candidates[0] * (1 + (0.25 + share / 2) * (ratio - 1));
    return between;
  }

  private refine({ candidates, voicing, variance }: Reading, place: number): void {
    const { grid, refiner } = this.options;
    if (refiner && voicing > REFINED_VOICING)
      candidates[0] = grid.limit(refiner.refine(place, candidates[0], variance));
  }

  private emit({ candidates, strengths, voicing }: Reading, place: number): void {
    const { frame, options } = this;
    for (let rank = 0; rank < CANDIDATE_COUNT; rank++) {
      frame.candidates[rank] = candidates[rank];
      frame.strengths[rank] = strengths[rank];
    }
    frame.time = Math.round(1000 * (options.firstSeconds + place * options.keyHopSeconds)) / 1000;
    frame.guess = frame.candidates[0];
    frame.confidence = strengths[0];
    frame.f0 = voicing > 0.5 ? frame.guess : 0;
    this.next.push(frame);
  }
}
