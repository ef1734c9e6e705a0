import type { Bearings } from '../direction/bearings.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { StoredCholesky } from '../linalg/cholesky.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { Steering } from './steering.ts';

export const TALKER_MODEL_SETTINGS = {
  /** Earlier passages count for less by this time constant, in seconds of the talker's own speech. */
  memorySeconds: 10,
  /** Power iterations before the direct path is fitted, and after. */
  iterations: { before: 4, after: 2 },
  /** One who moves is steered at anew for each span of segments, by the speech of so many spans to each side. */
  spanSegments: 2,
  spanReach: 2,
  /** With an array, they are steered at as a plane wave, unless that explains so little that the array must be wrong. */
  leastPlaneFit: 0.4,
};

/** Sums of x xᴴ over the frames in which a talker speaks. */
interface Sums {
  /** Under the speech mask: one, or for a talker who moves one for each span. */
  speech: StoredMatrix[];
  /** Under the talker's share of each bin, reverberation and all. It is what the others' beams steer against. */
  image?: StoredMatrix;
  frameCount: number;
}

/** What is learnt of one talker, pass by pass and from one passage to the next. */
export class TalkerModel {
  private readonly bins: Bins;
  private readonly channelCount: number;
  private readonly delays?: ArrayLike<number>;
  private steerings: Steering[] = [];
  private isMoving = false;
  private past?: Sums;
  private sums: Sums = { speech: [], frameCount: 0 };

  /** With `delays` in seconds, the steering is given and not learnt. */
  constructor(bins: Bins, channelCount: number, delays?: ArrayLike<number>) {
    this.bins = bins;
    this.channelCount = channelCount;
    this.delays = delays;
  }

  /** Starts a passage, and tells whether the last one's steering still holds. */
  begin(segmentCount: number, isMoving: boolean): boolean {
    const holds = this.steerings.length > 0 && !isMoving && !this.isMoving;
    const count = isMoving ? Math.ceil(segmentCount / TALKER_MODEL_SETTINGS.spanSegments) : 1;
    const create = () => new Steering(this.bins, this.channelCount, { delays: this.delays, isMoving });
    if (!holds) this.steerings = Array.from({ length: count }, create);
    this.past = holds ? this.sums : undefined;
    this.isMoving = isMoving;
    return holds;
  }

  spanOf(segment: number): number {
    return this.isMoving ? Math.floor(segment / TALKER_MODEL_SETTINGS.spanSegments) : 0;
  }

  steering(segment: number): Steering {
    return this.steerings[this.spanOf(segment)];
  }

  /** The mean covariance of the talker's sound, once they have been heard beside others. */
  image(v: Vectors): Matrix | undefined {
    return this.sums.image?.load(v).times(1 / (this.sums.frameCount + 1));
  }

  /** Starts a pass, in which the talker speaks for so many seconds. */
  clear(seconds: number): void {
    const forgetting = smoothingFactor(TALKER_MODEL_SETTINGS.memorySeconds, seconds);
    const faded = (sum: StoredMatrix) => StoredMatrix.of(sum.load(vectors()).times(forgetting));
    const { speech = [], image, frameCount = 0 } = this.past ?? {};
    this.sums = { speech: speech.map(faded), image: image && faded(image), frameCount: forgetting * frameCount };
  }

  /** Adds a segment's frames under the speech mask, and beside other talkers also under the talker's share. */
  add(frames: Matrix, segment: number, speech: Vector, share?: Vector): void {
    const { sums } = this;
    const span = this.spanOf(segment);
    sums.speech[span] ??= this.allocate();
    sums.speech[span].accumulate(frames.outerProducts(speech));
    if (share === undefined) return;
    sums.image ??= this.allocate();
    sums.image.accumulate(frames.outerProducts(share));
    sums.frameCount += frames.columns;
  }

  /** Ends a pass. `evidence` is how clearly the talker was heard. */
  steer(noise: StoredCholesky, bearings: Bearings | undefined, evidence: number): void {
    const { iterations, spanReach, leastPlaneFit } = TALKER_MODEL_SETTINGS;
    this.steerings.forEach((steering, span) => {
      const v = vectors();
      const near = this.sums.speech.flatMap((sum, other) => {
        const weight = 1 - Math.abs(other - span) / (spanReach + 1);
        return weight > 0 ? sum.load(v).times(weight) : [];
      });
      if (near.length === 0) return;
      const speech = this.bins.steadied(
        near.reduce((a, b) => a.plus(b)),
        evidence,
      );
      const factor = noise.load(v);
      steering.dropDirectPath();
      steering.refine(speech, factor, iterations.before);
      if (this.isMoving && bearings) {
        if (steering.pointLike(steering.trusted(v), bearings) > leastPlaneFit) return;
        steering.refine(speech, factor, iterations.before);
      }
      steering.fitDirectPath(v);
      steering.refine(speech, factor, iterations.after);
    });
  }

  private allocate(): StoredMatrix {
    return new StoredMatrix(this.channelCount, this.channelCount, this.bins.width);
  }
}
