import type { Weights } from '../../src/dsp/network.ts';
import { Random } from '../../src/dsp/random.ts';
import { smoothingTaps } from '../../src/dsp/windows.ts';
import { type Vector, type Vectors, vectors } from '../../src/kernels/vectors.ts';
import { TRAIT_COUNT } from '../../src/pitch/robust/context.ts';
import { copyOf } from '../frames.ts';
import { Learner } from '../learner.ts';
import { chance, pick } from '../sounds/draws.ts';
import { describe, USUAL_GRID, VIEW_STARTS, viewsOf } from './describe.ts';
import type { Take } from './takes.ts';

const BATCH = 64;
const PEAK_RATE = 0.006;
/** How much telling voiced from unvoiced counts beside finding the pitch. */
const VOICING_WEIGHT = 0.5;

const STEPS = new Float32Array(USUAL_GRID.count).map((_, step) => step);

/** Fits the log odds of each pitch against an unvoiced frame, by cross entropy, one frame at a time. */
export function fitPitchNetwork(takes: readonly Take[], batchCount: number): Weights {
  const random = new Random(4);
  const examples: { views: Float32Array; label: number | 'unvoiced' }[] = [];
  for (const take of takes) {
    describe(take, (v, features, label) => {
      // Neighbouring frames are much alike, so few are kept.
      if (label === 'outside' || !chance(random, take.keptShare * (label === 'unvoiced' ? 0.18 : 0.5))) return;
      examples.push({ views: copyOf(v, viewsOf(v, features)), label });
    });
  }
  const learner = new Learner(random, VIEW_STARTS, [TRAIT_COUNT, 1], USUAL_GRID.count);
  learner.whiten(() => pick(random, examples).views);
  const logPrior = logPriorOf(examples.map(({ label }) => label));
  for (let batch = 1; batch <= batchCount; batch++) {
    for (let index = 0; index < BATCH; index++) {
      const { views, label } = pick(random, examples);
      learner.accumulate(views, (v, logOdds) => slopeOfLoss(v, v.add(logOdds, v.load(logPrior)), label));
    }
    learner.step(PEAK_RATE, batch / batchCount);
  }
  return learner.weights;
}

/** How common each pitch is. With this given, the network does not learn it, which the path would count in every frame. */
function logPriorOf(labels: readonly (number | 'unvoiced')[]): Float32Array {
  const counts = new Float32Array(USUAL_GRID.count).fill(1);
  for (const label of labels) if (label !== 'unvoiced') counts[Math.round(label)]++;
  const v = vectors();
  const smoothed = v.smooth(v.load(counts), v.load(smoothingTaps(4)));
  v.store(counts, v.logAffine(smoothed, counts.length / v.sum(smoothed), 0));
  return counts;
}

function slopeOfLoss(v: Vectors, logOdds: Vector, label: number | 'unvoiced'): Vector {
  const highest = v.maximum(logOdds);
  const odds = v.expWithin(v.affine(logOdds, 1, -highest), -25, 0);
  const total = v.sum(odds);
  const voicing = 1 / (1 + Math.exp(Math.min(20, -highest)) / total);
  if (label === 'unvoiced') return v.affine(odds, (VOICING_WEIGHT * voicing) / total, 0);
  // The target is a bell half a step wide, so that a pitch between two steps can be read off their odds.
  const distance = v.affine(v.load(STEPS), 1, -label);
  const target = v.expWithin(v.affine(v.mul(distance, distance), -2, 0), -25, 0);
  return v.mix(odds, (1 + VOICING_WEIGHT * (voicing - 1)) / total, target, -1 / v.sum(target));
}
