// Speech presence seen as detection (Gerkmann 2010, sections 5.2 and 5.3). SNRs without `Db` are power ratios.

import { dbToPower } from '../dsp/decibels.ts';
import { gammaDistribution } from '../dsp/special.ts';

/** What the fixed a priori SNR is optimised for. */
export interface DetectionSettings {
  /** The prior probability of speech. Default 0.5. */
  prior?: number;
  /** The cost of taking noise for speech. Default 1. */
  falseAlarmCost?: number;
  /** The cost of taking speech for noise. Default 1. */
  missCost?: number;
  /** The range of the true SNR. Default −10 to 15. */
  snrRangeDb?: readonly [number, number];
}

export const EVEN_PRIOR = 0.5;

const SEARCH_RANGE_DB = [-30, 50];
const SEARCH_PRECISION_DB = 1e-3;
const INTEGRATION_STEPS = 128;

/** The a posteriori SNR at which presence is ½ (eq. 5.8, which as printed holds for an even prior or a shape of 1). */
export function detectionThreshold(fixedSnr: number, shape: number, prior = EVEN_PRIOR): number {
  return (1 + 1 / fixedSnr) * (Math.log(1 + fixedSnr) + Math.log((1 - prior) / prior) / shape);
}

/** The share of noise bins above a threshold (eq. 5.10). */
export function falseAlarmRate(threshold: number, shape: number): number {
  return 1 - gammaDistribution(shape, shape * threshold);
}

/** The share of speech bins of some true SNR below a threshold (eq. 5.11). */
export function missRate(threshold: number, shape: number, snr: number): number {
  return gammaDistribution(shape, (shape * threshold) / (1 + snr));
}

/**
 * The fixed a priori SNR with the least risk over a range of true SNRs (eqs. 5.12 and 5.13). The risk rises with the
 * threshold wherever the mean likelihood ratio there outweighs the costs, so its minimum is found by bisection.
 */
export function optimalFixedSnr(
  shape: number,
  { prior = EVEN_PRIOR, falseAlarmCost = 1, missCost = 1, snrRangeDb = [-10, 15] }: DetectionSettings = {},
): number {
  const balance = (falseAlarmCost * (1 - prior)) / (missCost * prior);
  if (!(balance > 0 && Number.isFinite(balance) && prior > 0 && prior < 1)) {
    throw new RangeError(
      `Expected a prior between 0 and 1 and positive costs, but got ${prior}, ${falseAlarmCost} and ${missCost}.`,
    );
  }
  let [low, high] = SEARCH_RANGE_DB;
  while (high - low > SEARCH_PRECISION_DB) {
    const middle = (low + high) / 2;
    const snr = dbToPower(middle);
    const threshold = detectionThreshold(snr, shape, prior);
    // Under a low prior the threshold first falls with the SNR; of two equal optima the higher is taken.
    const thresholdRises = threshold < 1 + snr;
    if (thresholdRises && meanLikelihoodRatio(threshold, shape, snrRangeDb) > balance) high = middle;
    else low = middle;
  }
  return dbToPower(low);
}

/** The ratio of eq. 5.6 to eq. 5.5, averaged over linear SNR ξ by the midpoint rule in log(1 + ξ). */
function meanLikelihoodRatio(posteriorSnr: number, shape: number, snrRangeDb: readonly number[]): number {
  const [first, last] = snrRangeDb.map((db) => Math.log(1 + dbToPower(db)));
  let sum = 0;
  let weights = 0;
  for (let step = 0.5; step < INTEGRATION_STEPS; step++) {
    const logMean = first + ((last - first) * step) / INTEGRATION_STEPS;
    const mean = Math.exp(logMean);
    sum += mean * Math.exp(shape * (posteriorSnr * (1 - 1 / mean) - logMean));
    weights += mean;
  }
  return sum / weights;
}
