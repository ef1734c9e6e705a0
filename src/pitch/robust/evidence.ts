import { applyToOne, Network, toLayers } from '../../dsp/network.js';
import type { Vectors } from '../../kernels/vectors.js';
import { Context } from './context.js';
import type { Features } from './features.js';
import type { PitchGrid } from './grid.js';
import weights from './weights.json';

/** What one frame tells the path. */
export interface Evidence {
  /** How much likelier the frame is at each pitch than unvoiced. */
  readonly likelihood: Float32Array;
  /** The chance that the pitch has moved quickly since the frame before. */
  agility: number;
  /** The chance that it has leapt, as it does into creak. */
  leaping: number;
}

/** The frame network gives the log odds of voicing, of agility and of a leap. */
export const VERDICT_LENGTH = 3;

// Frames overlap and the networks look back, so the path would count the same evidence twice. These weights undo that.
const PITCH_WEIGHT = 0.75;
const VOICING_WEIGHT = 0.6;
/** No pitch is ruled out by one frame: each keeps this share of the mean likelihood. */
const DOUBT = 0.003;

/** Noise often leaves one harmonic of a low voice, which looks like a high voice. So weak evidence leans low. */
const LEAN_HZ = 90;
const LEAN_PER_OCTAVE = 1;
const LEAN_OCTAVES = 2;

/** An offset to log odds that goes from `low` to `high` as the talker's headroom over the noise goes from and to. */
interface Ramp {
  fromDb: number;
  toDb: number;
  low: number;
  high: number;
}

/** Loud noise hides many voiced frames, so a doubtful one is likelier voiced. */
const VOICING_OFFSET: Ramp = { fromDb: 2, toDb: 12, low: -1.2, high: -1.9 };
/** But where nothing has risen above the noise for seconds, there is probably no talker. */
const ABSENCE_OFFSET: Ramp = { fromDb: 0.1, toDb: 0.6, low: -2, high: 0 };
/** In noise a seeming leap is mostly an error; in a clean recording it is mostly creak. */
const LEAP_OFFSET: Ramp = { fromDb: 28, toDb: 38, low: -5, high: 3 };
/** Erring on the side of agility costs less than missing a glide. */
const AGILITY_OFFSET = 2;

/** Log odds of voicing, and a chance of agility, that make a frame plain. */
const PLAINLY_UNVOICED = -1.5;
const PLAINLY_VOICED = 2;
const STEADY_AGILITY = 0.8;

const within = (x: number, low: number, high: number) => Math.max(low, Math.min(high, x));
const logistic = (x: number) => 1 / (1 + Math.exp(-within(x, -14, 14)));
const along = ({ fromDb, toDb, low, high }: Ramp, db: number) =>
  low + (high - low) * within((db - fromDb) / (toDb - fromDb), 0, 1);

/** Turns a frame's features into evidence, by the two networks that training/ fits. */
export class Judge {
  private readonly context: Context;
  private readonly frameLayers = toLayers(weights.frame);
  private readonly lean: Float32Array;

  constructor(grid: PitchGrid, viewStarts: Float32Array) {
    this.context = new Context(new Network(toLayers(weights.pitch), viewStarts, grid.count), grid.usedCount);
    this.lean = new Float32Array(grid.usedCount).map(
      (_, step) => -LEAN_PER_OCTAVE * Math.min(LEAN_OCTAVES, Math.abs(Math.log2(grid.hzAt(step) / LEAN_HZ))),
    );
  }

  /** Fills in `evidence`, and tells whether the frame is plainly unvoiced or plainly at a steady pitch. */
  weigh(v: Vectors, features: Features, evidence: Evidence): boolean {
    const scores = this.context.add(v, features);
    const verdict = applyToOne(v, this.frameLayers, v.load(this.context.inputs));
    const voicing = features.isSilent ? -15 : within(v.at(verdict, 0), -15, 15);
    const { headroomDb } = features.bands;
    const fit = v.exp(v.mix(scores, PITCH_WEIGHT, v.load(this.lean), 1));
    const offset = along(VOICING_OFFSET, headroomDb) + along(ABSENCE_OFFSET, headroomDb);
    const mean = Math.exp(VOICING_WEIGHT * voicing + offset);
    v.store(evidence.likelihood, v.affine(fit, (mean * this.lean.length) / v.sum(fit), DOUBT * mean));

    evidence.agility = logistic(v.at(verdict, 1) + AGILITY_OFFSET);
    evidence.leaping = logistic(v.at(verdict, 2) + along(LEAP_OFFSET, headroomDb));
    return voicing < PLAINLY_UNVOICED || (voicing > PLAINLY_VOICED && evidence.agility < STEADY_AGILITY);
  }

  /** Takes a frame to be like the one before. */
  repeat(last: Evidence, evidence: Evidence): void {
    this.context.repeat();
    evidence.likelihood.set(last.likelihood);
    evidence.agility = last.agility;
    evidence.leaping = last.leaping;
  }

  reset(): void {
    this.context.reset();
  }
}
