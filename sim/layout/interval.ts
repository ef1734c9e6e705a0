import { meanOf } from '../../src/dsp/sums.ts';

/** A mean over trials, with the half width of its 95 % confidence interval. Both are NaN where nothing was measured. */
export interface Estimate {
  mean: number;
  margin: number;
  /** Each trial's value. The same trial is the same scene for every layout. */
  trials: number[];
}

export function estimate(trials: number[]): Estimate {
  const count = trials.length;
  const mean = meanOf(trials);
  const variance = trials.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1);
  return { mean, margin: studentQuantile(count - 1) * Math.sqrt(variance / count), trials };
}

/** Whether the first is above the second beyond chance, judged scene by scene so that the scenes' spread drops out. */
export function isClearlyAbove(first: Estimate, second: Estimate): boolean {
  const { mean, margin } = estimate(first.trials.map((value, trial) => value - second.trials[trial]));
  return mean > margin;
}

/** The 97.5th percentile of Student's t by the Cornish-Fisher expansion, good to 0.2 % from 3 degrees of freedom. */
function studentQuantile(freedom: number): number {
  return [1.95996, 2.37227, 2.8225, 2.55585, 1.58953].reduce((sum, term, power) => sum + term / freedom ** power, 0);
}
