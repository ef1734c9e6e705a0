import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { Background } from './background.ts';
import { type Evidence, Judge } from './evidence.ts';
import { Features } from './features.ts';
import type { PitchGrid } from './grid.ts';
import { PathPass, type SavedPass } from './path.ts';

/** What is known of a key frame. `voiced` is in proportion to the probability of each pitch. */
export interface KeyFrame extends Evidence, SavedPass {
  /** The chance that it is voiced. */
  voicing: number;
}

export function allocateKeyFrame({ usedCount }: PitchGrid): KeyFrame {
  const [likelihood, voiced, unvoiced] = Array.from({ length: 3 }, () => new Kept(usedCount));
  return {
    likelihood,
    agility: 0.5,
    leaping: 0.5,
    voicingBetween: 0.5,
    isSilent: false,
    voiced,
    unvoiced,
    voicing: 0.5,
  };
}

/** Follows the voice forwards: it judges each key frame in the light of those before it. */
export class Follower {
  /** The caller lets it hear each frame, at the latest just before that is weighed. */
  readonly background: Background;
  private readonly features: Features;
  private readonly judge: Judge;
  private readonly pass: PathPass;
  private last?: KeyFrame;

  constructor(layout: StftLayout, grid: PitchGrid) {
    this.features = new Features(layout, grid);
    this.background = this.features.background;
    this.judge = new Judge(grid, this.features.views);
    this.pass = new PathPass(grid.usedCount);
  }

  /** Fills in `frame` from its periodogram, all but the `voicing`. The one before must be as this left it. */
  weigh(v: Vectors, power: Vector, frame: KeyFrame): void {
    const { features, pass } = this;
    features.describe(v, power);
    this.judge.weigh(v, features, frame);
    pass.start(v, this.last);
    pass.forward(v, frame);
    pass.save(v, frame);
    this.last = frame;
  }

  reset(): void {
    this.features.reset();
    this.judge.reset();
    this.last = undefined;
  }
}

/** The chance that a frame is voiced, as far as it can be told before the next. */
export function provisionalVoicing(v: Vectors, { voiced, unvoiced }: SavedPass): number {
  const voicedSum = v.sum(v.recall(voiced));
  return voicedSum / (voicedSum + v.sum(v.recall(unvoiced)));
}
