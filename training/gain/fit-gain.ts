import type { Weights } from '../../src/dsp/network.ts';
import { Random } from '../../src/dsp/random.ts';
import { BandCues } from '../../src/enhance/tuned/band-cues.ts';
import { Bands } from '../../src/enhance/tuned/bands.ts';
import type { TunedUse } from '../../src/enhance/tuned/index.ts';
import { COEFFICIENT_COUNT, logSnrFrom, MAX_LOG_SNR } from '../../src/enhance/tuned/learned-snr.ts';
import { type Vector, type Vectors, vectors } from '../../src/kernels/vectors.ts';
import { Learner } from '../learner.ts';
import { pick } from '../sounds/draws.ts';
import { COMPRESSION, type Example, examplesOf, layoutFor } from './examples.ts';
import type { Mixture } from './mixtures.ts';

const BATCH = 32;
const PEAK_RATE = 0.008;

/** What a network is for, and how it is fitted. */
export interface Recipe {
  /** Of equal frame length. */
  uses: readonly TunedUse[];
  /** The first is a multiple of 3, for `CoarseNetwork`. */
  hiddenUnits: readonly number[];
  /** How much more it counts that speech is taken off than that noise is left. */
  caution: number;
  seed: number;
}

/** Fits one gain network by the squared error of each bin's loudness. */
export function fitGainNetwork(mixtures: readonly Mixture[], recipe: Recipe, batchCount: number): Weights {
  const { uses, hiddenUnits, caution, seed } = recipe;
  const random = new Random(seed);
  const examples = mixtures.flatMap((mixture) => examplesOf(mixture, pick(random, uses), random));
  const layout = layoutFor(uses[0]);
  const bands = new Bands(layout);
  const shares = sharesOf(bands, layout.binCount);

  function slopeOfLoss(v: Vectors, coefficients: Vector, example: Example): Vector {
    const [snr, smoothedSnr, comb] = [example.snr, example.smoothedSnr, example.comb].map(v.load);
    // The Wiener gain, from the logarithm of its SNR.
    const gains = v.logistic(logSnrFrom(v, bands, coefficients, { snr, smoothedSnr, comb }), MAX_LOG_SNR);
    const loudness = v.mul(v.load(example.noisy), v.exp(v.affine(v.log(gains), COMPRESSION, 0)));
    const error = v.sub(loudness, v.load(example.target));
    const weighted = v.mix(error, 1, v.clamp(error, Number.NEGATIVE_INFINITY, 0), caution);
    const byLogSnr = v.mul(v.mul(weighted, loudness), v.affine(gains, -1, 1));
    const rows = [snr, smoothedSnr, comb].reduce(
      (before, cue) => v.concat(before, v.mul(byLogSnr, v.slice(cue, 0, layout.binCount))),
      byLogSnr,
    );
    return v.matrixProduct(rows, v.load(shares), layout.binCount);
  }

  const learner = new Learner(
    random,
    new BandCues(layout, bands).starts,
    [...hiddenUnits, COEFFICIENT_COUNT],
    bands.count,
  );
  learner.whiten(() => pick(random, examples).inputs);
  for (let batch = 1; batch <= batchCount; batch++) {
    for (let index = 0; index < BATCH; index++) {
      const example = pick(random, examples);
      learner.accumulate(example.inputs, (v, coefficients) => slopeOfLoss(v, coefficients, example));
    }
    learner.step(PEAK_RATE, batch / batchCount);
  }
  return learner.weights;
}

/** A row for each bin: how much of each band's value is spread onto it. */
function sharesOf(bands: Bands, binCount: number): Float32Array {
  const shares = new Float32Array(binCount * bands.count);
  for (let band = 0; band < bands.count; band++) {
    const v = vectors();
    const spread = bands.spread(v, v.slice(v.fill(1, 1), -band, bands.count), 0, binCount);
    for (let bin = 0; bin < binCount; bin++) shares[bin * bands.count + band] = v.at(spread, bin);
  }
  return shares;
}
