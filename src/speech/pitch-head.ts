import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Linear } from '../nn/layers.ts';
import type { Weights } from '../nn/weights.ts';
import { type SpeechFrame, VERDICT_LENGTH } from './frame.ts';
import { PITCH_COUNT, SETTINGS, stepsIn } from './grid.ts';
import { LOWEST_STEP } from './views.ts';

const HIDDEN_UNITS = 24;
const MULTIPLES = Object.values(SETTINGS.multiples);
const shiftOf = (multiple: number) => Math.round(stepsIn(multiple)) - LOWEST_STEP;
/** Each view is padded with zeros as far as the highest pitch's highest harmonic. */
const VIEW_LENGTH = PITCH_COUNT + shiftOf(Math.max(...MULTIPLES.flat()));

export function softmax(v: Vectors, logits: Vector): Vector {
  const odds = v.expWithin(v.affine(logits, 1, -v.maximum(logits)), -40, 0);
  return v.affine(odds, 1 / v.sum(odds), 0);
}

/** Scores every pitch by the same weights, from the spectrum at its harmonics and between them. */
export class PitchHead {
  private readonly harmonics: Linear;
  private readonly score: Kept;
  private readonly prior: Linear;
  private readonly hidden: Linear;
  private readonly verdict: Linear;
  private readonly summary: Float32Array;

  constructor(weights: Weights, units: number, context: number) {
    const starts = MULTIPLES.flatMap((multiples, view) => multiples.map((each) => view * VIEW_LENGTH + shiftOf(each)));
    const offsets = weights.floats('heights', units, PITCH_COUNT);
    const shape = { inputs: starts.length, units, columns: PITCH_COUNT };
    this.harmonics = new Linear(weights.of('harmonics'), { ...shape, starts, offsets, rectified: true });
    this.score = new Kept(weights.of('score').floats('weight', 1, units));
    this.prior = new Linear(weights.of('prior'), { inputs: context, units: PITCH_COUNT });
    this.hidden = new Linear(weights.of('hidden'), {
      inputs: units + 1 + context,
      units: HIDDEN_UNITS,
      rectified: true,
    });
    this.verdict = new Linear(weights.of('verdict'), { inputs: HIDDEN_UNITS, units: VERDICT_LENGTH });
    this.summary = new Float32Array(units + 1);
  }

  /** Fills in the frame's pitch and verdict. `earlier` is the contrast of the frame before. */
  judge(v: Vectors, contrast: Vector, loudness: Vector, earlier: Vector, context: Vector, frame: SpeechFrame): void {
    const { summary } = this;
    const units = this.score.length;
    const views = v.slice(contrast, 0, 3 * VIEW_LENGTH);
    v.place(views, VIEW_LENGTH, v.affine(loudness, 3 / (v.maximum(loudness) + 0.03), 0));
    v.place(views, 2 * VIEW_LENGTH, earlier);
    const traits = this.harmonics.apply(v, views);
    const logits = v.add(v.matrixProduct(v.recall(this.score), traits, units), this.prior.apply(v, context));
    const chances = softmax(v, logits);
    for (let unit = 0; unit < units; unit++)
      summary[unit] = v.dot(chances, v.slice(traits, unit * PITCH_COUNT, PITCH_COUNT));
    summary[units] = v.maximum(chances);
    v.store(frame.pitchLogits, logits);
    v.store(frame.verdict, this.verdict.apply(v, this.hidden.apply(v, v.concat(v.load(summary), context))));
  }
}
