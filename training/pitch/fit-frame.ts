import { Network, type Weights } from '../../src/dsp/network.ts';
import { Random } from '../../src/dsp/random.ts';
import type { Vector, Vectors } from '../../src/kernels/vectors.ts';
import { Context } from '../../src/pitch/robust/context.ts';
import { VERDICT_LENGTH } from '../../src/pitch/robust/evidence.ts';
import { Learner } from '../learner.ts';
import { chance, pick } from '../sounds/draws.ts';
import { describe, type Label, USUAL_GRID, VIEW_STARTS, viewsOf } from './describe.ts';
import type { Take } from './takes.ts';

const BATCH = 256;
const HIDDEN_UNITS = [16, 16];
const PEAK_RATE = 0.005;
/** Steps of the grid from one frame to the next, beyond which the pitch is agile or has leapt. */
const AGILE_STEPS = 1.6;
const LEAP_STEPS = 7;

interface Example {
  inputs: Float32Array;
  /** For each output 1, 0, or undefined where the question does not arise. */
  answers: (number | undefined)[];
}

/** Fits the log odds that a frame is voiced, and that its pitch has moved quickly or leapt, by cross entropy. */
export function fitFrameNetwork(takes: readonly Take[], pitchWeights: Weights, batchCount: number): Weights {
  const random = new Random(2);
  const pitchNetwork = new Network(pitchWeights, VIEW_STARTS, USUAL_GRID.count);
  const examples = takes.flatMap((take) => examplesOf(take, pitchNetwork).filter(() => chance(random, take.keptShare)));
  const inputs = new Float32Array(Context.inputCount * BATCH);
  const answers = new Float32Array(VERDICT_LENGTH * BATCH);
  const isAsked = answers.slice();

  function drawBatch(): Float32Array {
    for (let column = 0; column < BATCH; column++) {
      const example = pick(random, examples);
      for (let row = 0; row < Context.inputCount; row++) inputs[row * BATCH + column] = example.inputs[row];
      for (let row = 0; row < VERDICT_LENGTH; row++) {
        answers[row * BATCH + column] = example.answers[row] ?? 0;
        isAsked[row * BATCH + column] = Number(example.answers[row] !== undefined);
      }
    }
    return inputs;
  }

  function slopeOfLoss(v: Vectors, logOdds: Vector): Vector {
    return v.mul(v.sub(v.logistic(logOdds, 20), v.load(answers)), v.load(isAsked));
  }

  const starts = new Float32Array(Context.inputCount).map((_, row) => row * BATCH);
  const learner = new Learner(random, starts, [...HIDDEN_UNITS, VERDICT_LENGTH], BATCH);
  learner.whiten(drawBatch);
  for (let batch = 1; batch <= batchCount; batch++) {
    learner.accumulate(drawBatch(), slopeOfLoss);
    learner.step(PEAK_RATE, batch / batchCount);
  }
  return learner.weights;
}

function examplesOf(take: Take, pitchNetwork: Network): Example[] {
  const context = new Context(pitchNetwork, USUAL_GRID.usedCount);
  const examples: Example[] = [];
  let last: Label = 'unvoiced';
  describe(take, (v, features, label, between) => {
    context.add(v, viewsOf(v, features), features.bands);
    const answers = [label === 'outside' ? undefined : Number(label !== 'unvoiced')];
    if (typeof label === 'number' && typeof last === 'number') {
      const steps = Math.abs(label - last);
      answers.push(Number(steps > AGILE_STEPS), Number(steps > LEAP_STEPS));
    }
    if ((label === 'unvoiced') !== (last === 'unvoiced')) answers[3] = Number(between !== 'unvoiced');
    examples.push({ inputs: context.inputs.slice(), answers });
    last = label;
  });
  return examples;
}
