import { CoarseNetwork } from '../../dsp/coarse-network.ts';
import { applyToOne, toLayers } from '../../dsp/network.ts';
import { Kept, type Vectors } from '../../kernels/vectors.ts';
import { Context } from './context.ts';
import type { Features } from './features.ts';
import type { PitchGrid } from './grid.ts';
import type { Views } from './views.ts';
import weights from './weights.json' with { type: 'json' };

/** What one key frame tells the path. */
export interface Evidence {
  /** How much likelier the frame is at each pitch than unvoiced. */
  readonly likelihood: Kept;
  /** The chance that the pitch has moved quickly since the key frame before. */
  agility: number;
  /** The chance that it has leapt, as it does into creak. */
  leaping: number;
  /** If voicing began or ended since the key frame before, the chance that the frame between them is voiced. */
  voicingBetween: number;
  isSilent: boolean;
}

/** The frame network gives the log odds of voicing, of agility, of a leap, and of voicing in between. */
export const VERDICT_LENGTH = 4;

/** The frame network looks back, so the path would count some evidence twice. This weight undoes that. */
const VOICING_WEIGHT = 0.8;
/** No pitch is ruled out by one frame: each keeps this share of the mean likelihood. */
const DOUBT = 0.003;

/** Noise often leaves one harmonic of a low voice, which looks like a high voice. So weak evidence leans low. */
const LEAN_HZ = 90;
const LEAN_PER_OCTAVE = 0.8;
const LEAN_OCTAVES = 2;

/** An offset to log odds that goes from `low` to `high` as the talker's headroom over the noise goes from and to. */
interface Ramp {
  fromDb: number;
  toDb: number;
  low: number;
  high: number;
}

/** Loud noise hides many voiced frames, so a doubtful one is likelier voiced. */
const VOICING_OFFSET: Ramp = { fromDb: 2, toDb: 12, low: -0.8, high: -1.8 };
/** But where nothing has risen above the noise for seconds, there is probably no talker. */
const ABSENCE_OFFSET: Ramp = { fromDb: 0.1, toDb: 0.6, low: -2, high: 0 };
/** In noise a seeming leap is mostly an error; in a clean recording it is mostly creak. */
const LEAP_OFFSET: Ramp = { fromDb: 28, toDb: 38, low: -8, high: 4 };
/** Erring on the side of agility costs less than missing a glide. */
const AGILITY_OFFSET = 3;

const MAX_LOG_ODDS = 15;

const within = (x: number, low: number, high: number) => Math.max(low, Math.min(high, x));
const along = ({ fromDb, toDb, low, high }: Ramp, db: number) =>
  low + (high - low) * within((db - fromDb) / (toDb - fromDb), 0, 1);

/** Turns a frame's features into evidence, by the two networks that training/ fits. */
export class Judge {
  private readonly network: CoarseNetwork;
  private readonly context: Context;
  private readonly frameLayers = toLayers(weights.frame);
  private readonly lean: Kept;
  /** Added to the frame network's verdict before it is turned into chances. */
  private readonly offsets = new Kept(VERDICT_LENGTH);
  private voicingOffset = 0;
  private revision = -1;

  constructor(grid: PitchGrid, views: Views) {
    this.network = new CoarseNetwork(weights.pitch, views.starts, grid.count, views.frameLength);
    this.context = new Context(this.network, grid.usedCount);
    this.lean = new Kept(
      new Float32Array(grid.usedCount).map((_, step) =>
        Math.exp(-LEAN_PER_OCTAVE * Math.min(LEAN_OCTAVES, Math.abs(Math.log2(grid.hzAt(step) / LEAN_HZ)))),
      ),
    );
  }

  /** Fills in `evidence`. */
  weigh(v: Vectors, features: Features, evidence: Evidence): void {
    if (this.revision !== features.revision) this.setBackground(v, features);
    const odds = this.context.add(v, features.frameViews, features.bands);
    const verdict = applyToOne(v, this.frameLayers, v.load(this.context.inputs));
    const voicing = features.isSilent ? -MAX_LOG_ODDS : within(v.at(verdict, 0), -MAX_LOG_ODDS, MAX_LOG_ODDS);
    const fit = v.mul(odds, v.recall(this.lean));
    const mean = Math.exp(VOICING_WEIGHT * voicing + this.voicingOffset);
    v.keep(evidence.likelihood, v.affine(fit, (mean * this.lean.length) / v.sum(fit), DOUBT * mean));

    const chances = v.view(v.logistic(v.add(verdict, v.recall(this.offsets)), MAX_LOG_ODDS), VERDICT_LENGTH);
    evidence.isSilent = features.isSilent;
    evidence.agility = chances[1];
    evidence.leaping = chances[2];
    evidence.voicingBetween = chances[3];
  }

  reset(): void {
    this.context.reset();
  }

  private setBackground(v: Vectors, { backgroundViews, bands: { headroomDb }, revision }: Features): void {
    this.network.setSlowInputs(v, v.recall(backgroundViews));
    this.voicingOffset = along(VOICING_OFFSET, headroomDb) + along(ABSENCE_OFFSET, headroomDb);
    v.keep(this.offsets, v.load(Float32Array.of(0, AGILITY_OFFSET, along(LEAP_OFFSET, headroomDb), 0)));
    this.revision = revision;
  }
}
