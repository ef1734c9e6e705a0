import { toUnitSum } from '../../dsp/sums.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { Evidence } from './evidence.ts';

/** The chance in each key frame that voicing begins or ends. */
const SWITCHING = 0.25;
/** The chance in each unvoiced key frame that the last pitch no longer matters. */
const FORGETTING = 1e-4;

/** In steps of the grid: how far the pitch may move from one key frame to the next, and how far it usually does. */
const GLIDE_REACH = 8;
const SLOW_GLIDE = 1;
const FAST_GLIDE = 5;
/** The same while the voice rests. */
const DRIFT_REACH = 4;
const DRIFT = 2.8;

/** A pass's weights at one frame. */
export interface SavedPass {
  readonly voiced: Kept;
  readonly unvoiced: Kept;
}

/**
 * One pass over a hidden Markov model of the voice. Its unvoiced states remember the pitch, so a syllable is expected to
 * begin near where the last one ended. It sums over paths, which gives probabilities and runs on the vector kernels.
 */
export class PathPass {
  private readonly pitchCount: number;
  /** A weight for each pitch while voiced. */
  voiced = 0 as Vector;
  /** A weight for each pitch at which the voice rests while unvoiced. */
  unvoiced = 0 as Vector;
  private slowGlide = 0 as Vector;
  private fastGlide = 0 as Vector;
  private drift = 0 as Vector;
  private readonly taps = {
    slowGlide: spread(GLIDE_REACH, SLOW_GLIDE),
    fastGlide: spread(GLIDE_REACH, FAST_GLIDE),
    drift: spread(DRIFT_REACH, DRIFT),
  };

  constructor(pitchCount: number) {
    this.pitchCount = pitchCount;
  }

  /** Starts from saved weights, or else from no knowledge. The pass lasts until the next call of `vectors()`. */
  start(v: Vectors, saved?: SavedPass): void {
    this.voiced = saved ? v.recall(saved.voiced) : v.fill(this.pitchCount, 1);
    this.unvoiced = saved ? v.recall(saved.unvoiced) : this.voiced;
    this.slowGlide = v.recall(this.taps.slowGlide);
    this.fastGlide = v.recall(this.taps.fastGlide);
    this.drift = v.recall(this.taps.drift);
  }

  save(v: Vectors, saved: SavedPass): void {
    v.keep(saved.voiced, this.voiced);
    v.keep(saved.unvoiced, this.unvoiced);
  }

  /** Steps on to the frame that has this evidence. */
  forward(v: Vectors, evidence: Evidence): void {
    this.switchVoicing(v);
    this.move(v, evidence);
    this.voiced = v.mul(this.voiced, v.recall(evidence.likelihood));
  }

  /** Steps back from the frame that has this evidence. */
  backward(v: Vectors, evidence: Evidence): void {
    this.voiced = v.mul(this.voiced, v.recall(evidence.likelihood));
    this.move(v, evidence);
    this.switchVoicing(v);
  }

  private switchVoicing(v: Vectors): void {
    const { voiced, unvoiced } = this;
    this.voiced = v.mix(voiced, 1 - SWITCHING, unvoiced, SWITCHING);
    this.unvoiced = v.mix(voiced, SWITCHING, unvoiced, 1 - SWITCHING);
  }

  /** Also scales the weights to sum to 1. */
  private move(v: Vectors, { agility, leaping }: Evidence): void {
    const voicedSum = v.sum(this.voiced);
    const unvoicedSum = v.sum(this.unvoiced);
    const scale = 1 / (voicedSum + unvoicedSum);
    const evenly = scale / this.pitchCount;
    const glide = v.mix(this.slowGlide, 1 - agility, this.fastGlide, agility);
    this.voiced = v.affine(v.smooth(this.voiced, glide), scale * (1 - leaping), evenly * leaping * voicedSum);
    this.unvoiced = v.affine(
      v.smooth(this.unvoiced, this.drift),
      scale * (1 - FORGETTING),
      evenly * FORGETTING * unvoicedSum,
    );
  }
}

/** Symmetric taps that sum to 1 and fall by e in every `scale` steps. */
function spread(reach: number, scale: number): Kept {
  const taps = new Float32Array(2 * reach + 1).map((_, index) => Math.exp(-Math.abs(index - reach) / scale));
  return new Kept(toUnitSum(taps));
}
