import type { Vector, Vectors } from '../kernels/vectors.ts';

/** Keeps probabilities, and gains made of them, clear of denormals. */
const MAX_LOG_ODDS = 30;

/** Λ / (1 + Λ), from log Λ (Gerkmann 2010, eq. 5.3). */
export function probabilityFromLogOdds(v: Vectors, logOdds: Vector): Vector {
  return v.logistic(logOdds, MAX_LOG_ODDS);
}

/**
 * The probability of speech given an a posteriori SNR of some shape, if speech has a fixed SNR and a fixed prior
 * probability (Gerkmann 2010, eqs. 5.3 and 5.7).
 */
export function fixedPriorPresence(
  v: Vectors,
  posteriorSnr: Vector,
  shape: number,
  fixedSnr: number,
  prior: number,
): Vector {
  const offset = Math.log(prior / (1 - prior)) - shape * Math.log(1 + fixedSnr);
  return probabilityFromLogOdds(v, v.affine(posteriorSnr, (shape * fixedSnr) / (1 + fixedSnr), offset));
}
