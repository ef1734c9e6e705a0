import type { Stage } from '../../dsp/stage.ts';
import { TINY } from '../../kernels/vectors.ts';
import { allocateFrame, CANDIDATE_COUNT, PITCH_HOP_SECONDS, type PitchFrame } from '../track.ts';
import { allocateReading, copyReading, type Reading } from './candidates.ts';
import type { PitchGrid } from './grid.ts';
import type { Refiner } from './refine.ts';

/** Frames that are less likely voiced than this keep the grid's pitch as their guess. */
const REFINED_VOICING = 0.2;
/** Readings whose pitches are within this ratio lie on one glide. */
const GLIDE_RATIO = 1.3;
const FRAMES_PER_SECOND = Math.round(1 / PITCH_HOP_SECONDS);

/** Turns the readings of the model's frames into pitch frames, which lie closer together. */
export class Finisher implements Stage<Reading> {
  private readonly grid: PitchGrid;
  private readonly refiner: Refiner;
  private readonly next: Stage<PitchFrame>;
  private readonly frame = allocateFrame();
  private readonly last = allocateReading();
  private step = 0;
  private emitted = 0;

  constructor(grid: PitchGrid, refiner: Refiner, next: Stage<PitchFrame>) {
    this.grid = grid;
    this.refiner = refiner;
    this.next = next;
  }

  /** The first reading lies before the stream's start. */
  push(reading: Reading): void {
    const { last } = this;
    this.step = reading.time - last.time;
    while (this.time <= reading.time) this.emit(last, reading, (this.time - last.time) / this.step);
    copyReading(last, reading);
  }

  /** The last frames may lie past the stream's end. */
  flush(): void {
    const { last } = this;
    while (this.time < last.time + this.step) this.emit(last, last, 0);
    this.next.flush();
  }

  reset(): void {
    this.refiner.reset();
    this.last.time = 0;
    this.step = 0;
    this.emitted = 0;
    this.next.reset();
  }

  private get time(): number {
    return this.emitted / FRAMES_PER_SECOND;
  }

  /** `share` is how far the frame lies from one reading towards the other. */
  private emit(before: Reading, after: Reading, share: number): void {
    const { frame, time } = this;
    const weight =
      (share * (after.strengths[0] + TINY)) / (share * after.strengths[0] + (1 - share) * before.strengths[0] + TINY);
    const surer = weight > 0.5 ? after : before;
    const ratio = after.candidates[0] / before.candidates[0];
    const isGlide = ratio < GLIDE_RATIO && ratio > 1 / GLIDE_RATIO;
    const voicing = before.voicing + share * (after.voicing - before.voicing);
    const strength = before.strengths[0] + share * (after.strengths[0] - before.strengths[0]);
    const scale = Math.min(strength / (surer.strengths[0] + TINY), 1);
    for (let rank = 0; rank < CANDIDATE_COUNT; rank++) {
      frame.candidates[rank] = surer.candidates[rank];
      frame.strengths[rank] = scale * surer.strengths[rank];
    }
    const hz = isGlide ? before.candidates[0] * ratio ** weight : surer.candidates[0];
    frame.candidates[0] =
      voicing > REFINED_VOICING ? this.grid.limit(this.refiner.refine(time, hz, surer.variance)) : hz;
    frame.time = time;
    frame.guess = frame.candidates[0];
    frame.confidence = frame.strengths[0];
    frame.f0 = voicing > 0.5 ? frame.guess : 0;
    this.emitted++;
    this.next.push(frame);
  }
}
