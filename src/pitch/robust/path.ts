import { toUnitSum } from '../../dsp/sums.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { type SpeechFrame, VERDICT } from '../../speech/frame.ts';
import { PITCH_COUNT } from '../../speech/grid.ts';
import type { PitchGrid } from './grid.ts';
import type { TrackerSettings } from './settings.ts';

/** In steps of the grid: the most that the pitch moves in a frame without a leap, and while the voice rests. */
const GLIDE_REACH = 8;
const DRIFT_REACH = 4;
const MAX_LOG_ODDS = 15;

/** What the path knows of one of the model's frames. */
export interface PathFrame {
  /** How much likelier the frame is at each pitch than unvoiced. */
  readonly likelihood: Kept;
  /** The chances that the pitch has glided, or leapt as it does into creak, since the frame before. */
  gliding: number;
  leaping: number;
  isSilent: boolean;
  /** In proportion to the probability of each pitch while voiced, and of each at which the voice rests. */
  readonly voiced: Kept;
  readonly unvoiced: Kept;
}

export function allocatePathFrame(): PathFrame {
  const [likelihood, voiced, unvoiced] = Array.from({ length: 3 }, () => new Kept(PITCH_COUNT));
  return { likelihood, gliding: 0.5, leaping: 0.5, isSilent: false, voiced, unvoiced };
}

const logistic = (logOdds: number) => 1 / (1 + Math.exp(-logOdds));

/**
 * The forward-backward algorithm (Rabiner 1989) over a hidden Markov model of the voice. Its unvoiced states remember
 * the pitch, so a syllable is expected to begin near where the last one ended.
 */
export class Path {
  private readonly settings: TrackerSettings;
  private readonly rangeWeights: Kept;
  private readonly taps: Record<'steady' | 'glide' | 'drift', Kept>;
  /** The pass that is under way. */
  private voiced = 0 as Vector;
  private unvoiced = 0 as Vector;

  constructor(grid: PitchGrid, settings: TrackerSettings) {
    this.settings = settings;
    this.rangeWeights = new Kept(grid.isInRange.map((isInside) => isInside || settings.outOfRangeWeight));
    this.taps = {
      steady: spread(GLIDE_REACH, settings.steadySteps),
      glide: spread(GLIDE_REACH, settings.glideSteps),
      drift: spread(DRIFT_REACH, settings.driftSteps),
    };
  }

  /** Fills in `frame` from the model's evidence, in the light of the frames up to `last`. */
  forward(v: Vectors, evidence: SpeechFrame, last: PathFrame | undefined, frame: PathFrame): void {
    this.weigh(v, evidence, frame);
    this.voiced = last ? v.recall(last.voiced) : v.fill(PITCH_COUNT, 1);
    this.unvoiced = last ? v.recall(last.unvoiced) : this.voiced;
    this.switchVoicing(v);
    this.move(v, frame);
    v.keep(frame.voiced, v.mul(this.voiced, v.recall(frame.likelihood)));
    v.keep(frame.unvoiced, this.unvoiced);
  }

  /** Revises the first `count` of some consecutive frames in the light of all that follow them. */
  backward(v: Vectors, frames: PathFrame[], count: number): void {
    this.voiced = v.fill(PITCH_COUNT, 1);
    this.unvoiced = this.voiced;
    for (let index = frames.length - 1; index > 0; index--) {
      this.voiced = v.mul(this.voiced, v.recall(frames[index].likelihood));
      this.move(v, frames[index]);
      this.switchVoicing(v);
      if (index > count) continue;
      const { voiced, unvoiced } = frames[index - 1];
      v.keep(voiced, v.mul(v.recall(voiced), this.voiced));
      v.keep(unvoiced, v.mul(v.recall(unvoiced), this.unvoiced));
    }
  }

  private weigh(v: Vectors, { pitchLogits, verdict, isSilent }: SpeechFrame, frame: PathFrame): void {
    const { inNoise, whenClean, cleanOffset, glideOffset, doubt } = this.settings;
    const clean = isSilent ? 0 : logistic(verdict[VERDICT.clean] + cleanOffset);
    const blend = (name: keyof typeof inNoise) => inNoise[name] + clean * (whenClean[name] - inNoise[name]);
    const pitchWeight = blend('pitchWeight');
    frame.isSilent = isSilent;
    frame.gliding = isSilent ? 0 : logistic(verdict[VERDICT.glides] + glideOffset);
    frame.leaping = isSilent ? 0 : logistic(verdict[VERDICT.leaps] + blend('leapOffset'));
    const voicing = isSilent ? -MAX_LOG_ODDS : Math.max(-MAX_LOG_ODDS, Math.min(MAX_LOG_ODDS, verdict[VERDICT.voiced]));
    const mean = Math.exp(voicing + blend('voicingOffset'));
    const logits = isSilent ? v.fill(PITCH_COUNT, 0) : v.load(pitchLogits);
    const fit = v.expWithin(v.affine(logits, pitchWeight, -pitchWeight * v.maximum(logits)), -30, 0);
    const likelihood = v.affine(fit, (mean * PITCH_COUNT) / v.sum(fit), doubt * mean);
    v.keep(frame.likelihood, v.mul(likelihood, v.recall(this.rangeWeights)));
  }

  private switchVoicing(v: Vectors): void {
    const { voiced, unvoiced } = this;
    const { switching } = this.settings;
    this.voiced = v.mix(voiced, 1 - switching, unvoiced, switching);
    this.unvoiced = v.mix(voiced, switching, unvoiced, 1 - switching);
  }

  /** Also scales the weights to sum to 1. */
  private move(v: Vectors, { gliding, leaping }: PathFrame): void {
    const { forgetting } = this.settings;
    const voicedSum = v.sum(this.voiced);
    const unvoicedSum = v.sum(this.unvoiced);
    const scale = 1 / (voicedSum + unvoicedSum);
    const evenly = scale / PITCH_COUNT;
    const glide = v.mix(v.recall(this.taps.steady), 1 - gliding, v.recall(this.taps.glide), gliding);
    const drifted = v.smooth(this.unvoiced, v.recall(this.taps.drift));
    this.voiced = v.affine(v.smooth(this.voiced, glide), scale * (1 - leaping), evenly * leaping * voicedSum);
    this.unvoiced = v.affine(drifted, scale * (1 - forgetting), evenly * forgetting * unvoicedSum);
  }
}

/** Symmetric taps that sum to 1 and fall by e in every `scale` steps. */
function spread(reach: number, scale: number): Kept {
  const taps = new Float32Array(2 * reach + 1).map((_, index) => Math.exp(-Math.abs(index - reach) / scale));
  return new Kept(toUnitSum(taps));
}
