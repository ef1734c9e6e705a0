import { distanceBetween, type Position, translate } from '../../arrays/index.ts';
import type { Bearings } from '../direction/bearings.ts';
import { seenAs } from '../direction/votes.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Matrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { Mvdr } from './mvdr.ts';
import { Steering } from './steering.ts';

export const MOVING_BEAM_SETTINGS = {
  /** Its evidence is compared with the learnt beam's over about a phrase. */
  memorySeconds: 1,
  /** The talker moves if their mean directions over these two times are so far apart as unit vectors: 6 degrees. */
  travel: { seconds: [0.4, 3], least: 0.1 },
  /** With less evidence than this there is a pause, in which it keeps its direction. */
  leastEvidence: 0.05,
};

/**
 * A live beam that takes the latest speech for a plane wave. It knows nothing of the room, and so is worse than a learnt
 * beam for a talker who sits. One who walks, or has just begun, is served better by it.
 */
export class MovingBeam {
  private readonly bearings: Bearings;
  private readonly forgetting: number;
  readonly steering: Steering;
  readonly beam: Mvdr;
  /** The direction's mean, weighted by the evidence, over the two times. */
  private readonly trails: { forgetting: number; mean: Position; weight: number }[];
  private advantage = 0;
  private isMoving = false;

  constructor(bins: Bins, channelCount: number, bearings: Bearings, blockSeconds: number) {
    this.bearings = bearings;
    this.forgetting = smoothingFactor(MOVING_BEAM_SETTINGS.memorySeconds, blockSeconds);
    this.trails = MOVING_BEAM_SETTINGS.travel.seconds.map((seconds) => ({
      forgetting: smoothingFactor(seconds, blockSeconds),
      mean: [0, 0, 0],
      weight: 0,
    }));
    this.steering = new Steering(bins, channelCount, {});
    this.beam = new Mvdr(bins, channelCount);
  }

  get isBetter(): boolean {
    return this.isMoving && this.advantage > 0;
  }

  /** Tries it on new frames, in which the learnt beam found so much evidence. */
  compare(frames: Matrix, evidence: number): void {
    if (this.trails[0].weight === 0) return;
    const own = this.beam.evidence(frames.v, this.beam.apply(frames).powers());
    this.advantage = this.forgetting * this.advantage + own - evidence;
  }

  /** Turns to the steering vector of the latest frames, which gave so much evidence. */
  follow(latest: Matrix, evidence: number): void {
    const direction = evidence >= MOVING_BEAM_SETTINGS.leastEvidence && this.bearings.of(latest);
    if (!direction) return;
    this.steering.point(this.bearings.delaysTo(direction));
    const [now, before] = this.trails.map((trail) => {
      trail.weight = trail.forgetting * trail.weight + evidence;
      trail.mean = translate(trail.mean, translate(seenAs(direction), trail.mean, -1), evidence / trail.weight);
      return trail.mean;
    });
    this.isMoving = distanceBetween(now, before) > MOVING_BEAM_SETTINGS.travel.least;
  }
}
