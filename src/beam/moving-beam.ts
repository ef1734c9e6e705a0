import type { Bearings } from '../direction/bearings.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Matrix } from '../linalg/matrix.ts';
import type { Bins } from './bins.ts';
import { Mvdr } from './mvdr.ts';
import { Steering } from './steering.ts';

export const MOVING_BEAM_SETTINGS = {
  /** Its evidence is compared with the learnt beam's over about a phrase. */
  memorySeconds: 1,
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
  private hasDirection = false;
  private advantage = 0;

  constructor(bins: Bins, channelCount: number, bearings: Bearings, blockSeconds: number) {
    this.bearings = bearings;
    this.forgetting = smoothingFactor(MOVING_BEAM_SETTINGS.memorySeconds, blockSeconds);
    this.steering = new Steering(bins, channelCount, {});
    this.beam = new Mvdr(bins, channelCount);
  }

  get isBetter(): boolean {
    return this.advantage > 0;
  }

  /** Tries it on new frames, in which the learnt beam found so much evidence. */
  compare(frames: Matrix, evidence: number): void {
    if (!this.hasDirection) return;
    const own = this.beam.evidence(frames.v, this.beam.apply(frames).powers());
    this.advantage = this.forgetting * this.advantage + own - evidence;
  }

  /** Turns to the steering vector of the latest frames, which gave so much evidence. */
  follow(latest: Matrix, evidence: number): void {
    if (evidence < MOVING_BEAM_SETTINGS.leastEvidence) return;
    this.steering.pointLike(latest, this.bearings);
    this.hasDirection = true;
  }
}
