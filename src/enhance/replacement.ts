// Instantaneous cepstral replacement (Gerkmann 2010, chapter 4, Algorithm 5). Where the estimates of noise and speech
// take their fine structure from the noisy frame, a burst of noise no longer stands out as a musical tone.

import { PitchBins } from '../cepstrum/pitch-bins.ts';
import { allocateCepstra, type Cepstra } from '../cepstrum/recursion.ts';
import { cepstralVariance, smoothingBias, varianceShares } from '../cepstrum/statistics.ts';
import { type CepstralGrid, cepstralGrid, quefrencyIndex, toCepstrum, toSpectrum } from '../cepstrum/transform.ts';
import { inverseTrigamma, trigamma } from '../dsp/special.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { MinimumStatistics } from '../noise/minimum-statistics.ts';
import { MAX_RATIO, type NoiseTracker, withoutZeros } from '../noise/tracker.ts';
import { timeConstantOf } from './parameters.ts';
import { DecisionDirectedSnr } from './prior-snr.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

/** The quefrency that the envelope of speech needs: q_low,uv and q_low,v. */
const UNVOICED_ENVELOPE_SECONDS = 0.0015;
const VOICED_ENVELOPE_SECONDS = 0.004;
const SPARED_RAHMONICS = 3;
/**
 * The thesis' 0.2, read for smoothing taps of unit energy. Peaks of a noisy cepstrum seldom reach 0.2 under taps of unit
 * sum, and the harmonics of a frame that is taken for unvoiced end up in the noise.
 */
const VOICING_THRESHOLD = 0.08;

/** Minimum statistics, with the noisy frame's cepstrum wherever speech does not live (steps 2 to 9). */
export class ReplacedNoise implements NoiseTracker {
  private readonly tracker: MinimumStatistics;
  private readonly grid: CepstralGrid;
  private readonly pitchBins: PitchBins;
  private readonly noisyShares: Float32Array;
  private readonly noiseShares: Float32Array;
  private readonly noise: Float32Array;

  constructor(layout: StftLayout) {
    this.tracker = new MinimumStatistics(layout);
    this.grid = cepstralGrid(layout);
    this.pitchBins = new PitchBins(this.grid, { rahmonics: SPARED_RAHMONICS, voicingThreshold: VOICING_THRESHOLD });
    this.noisyShares = varianceShares(cepstralVariance(layout));
    // From a shape of 10 on, the variance's course over quefrency hardly changes; only its sum does.
    this.noiseShares = varianceShares(cepstralVariance(layout, { shape: 10 })).map((share) => share / trigamma(10));
    this.noise = new Float32Array(layout.binCount);
  }

  track(power: Float32Array, f0?: number): Float32Array {
    const tracked = this.tracker.track(power);
    const v = vectors();
    const noisy = noisyCepstrum(v, v.load(power));
    this.pitchBins.update(v, noisy, f0);
    const envelopeSeconds = this.pitchBins.period > 0 ? VOICED_ENVELOPE_SECONDS : UNVOICED_ENVELOPE_SECONDS;
    const replaced = v.fill(this.grid.count, 1);
    v.place(replaced, 0, v.fill(quefrencyIndex(this.grid, envelopeSeconds) + 1, 0));
    this.pitchBins.mark(v, replaced, 0);
    const kept = v.affine(replaced, -1, 1);

    const { shape } = this.tracker;
    const variance =
      v.dot(replaced, v.load(this.noisyShares)) + trigamma(shape) * v.dot(kept, v.load(this.noiseShares));
    const cepstrum = v.add(v.mul(replaced, noisy), v.mul(kept, toCepstrum(v, v.log(v.load(tracked)))));
    v.store(this.noise, toSpectrum(v, cepstrum, smoothingBias(shape, inverseTrigamma(variance)))); // eq. 4.1
    return this.noise;
  }

  reset(): void {
    this.tracker.reset();
  }
}

/** The decision-directed SNR, with the noisy frame's cepstrum between the two envelope limits when voiced (steps 10 to 15). */
export class ReplacedSnr extends VectorEstimator {
  readonly cepstra: Cepstra;
  private readonly decisionDirected: DecisionDirectedSnr;
  private readonly pitchBins: PitchBins;
  private readonly first: number;
  private readonly count: number;

  constructor(layout: StftLayout) {
    super(layout);
    const grid = cepstralGrid(layout);
    this.cepstra = allocateCepstra(grid);
    this.decisionDirected = new DecisionDirectedSnr(layout, { timeConstant: timeConstantOf(0.94) });
    this.pitchBins = new PitchBins(grid, { voicingThreshold: VOICING_THRESHOLD });
    this.first = quefrencyIndex(grid, UNVOICED_ENVELOPE_SECONDS) + 1;
    this.count = quefrencyIndex(grid, VOICED_ENVELOPE_SECONDS) + 1 - this.first;
  }

  apply(v: Vectors, frame: VectorFrame): Vector {
    const snr = this.decisionDirected.apply(v, frame);
    const noisy = noisyCepstrum(v, frame.power);
    const cepstrum = toCepstrum(v, v.log(v.mul(snr, frame.noise)));
    v.store(this.cepstra.before, cepstrum);
    this.pitchBins.update(v, noisy, frame.f0);
    if (this.pitchBins.period > 0) v.place(cepstrum, this.first, v.slice(noisy, this.first, this.count));
    v.store(this.cepstra.after, cepstrum);
    return v.clamp(v.div(toSpectrum(v, cepstrum, 1), frame.noise), 1 / MAX_RATIO, MAX_RATIO);
  }

  reset(): void {
    this.decisionDirected.reset();
  }
}

function noisyCepstrum(v: Vectors, power: Vector): Vector {
  return toCepstrum(v, v.log(withoutZeros(v, power)));
}
