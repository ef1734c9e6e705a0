// The presence estimators with adapted priors that Gerkmann (2010, section 5.2.2) compares with.

import { smoothingFactor } from '../dsp/stage.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { probabilityFromLogOdds } from '../noise/likelihood.ts';
import { MAX_RATIO } from '../noise/tracker.ts';
import { timeConstantOf } from './parameters.ts';
import { VectorEstimator, type VectorFrame } from './vector-estimator.ts';

const MALAH_MIN_SNR = 0.1;

/** Two passes: the presence under an even prior is the prior of the second (Malah, Cox and Accardi 1999). */
export class MalahPresence extends VectorEstimator {
  apply(v: Vectors, { posteriorSnr, priorSnr }: VectorFrame): Vector {
    const evidence = logLikelihoodRatio(v, posteriorSnr, v.clamp(priorSnr, MALAH_MIN_SNR, MAX_RATIO));
    return probabilityFromLogOdds(v, v.add(evidence, evidence));
  }
}

/** Hann windows of 3 and 31 bins, at 31.25 Hz a bin. */
const LOCAL_REACH_HZ = 31.25;
const GLOBAL_REACH_HZ = 468.75;
/** The averaged SNR means absence up to −10 dB, and presence from −5 dB. */
const RAMP_START = 0.1;
const RAMP_LOG_WIDTH = Math.LN10 / 2;
const MIN_PEAK = 1;
const MAX_PEAK = 10;
const MIN_PRIOR = 0.002;

/** The prior follows local, global and whole-frame averages of the a priori SNR (Cohen and Berdugo 2001). */
export class CohenPresence extends VectorEstimator {
  private readonly averageSnr: Float32Array;
  private readonly localTaps: Float32Array;
  private readonly globalTaps: Float32Array;
  private readonly factor: number;
  private frameSnr = 0;
  private peakSnr = MIN_PEAK;

  constructor(layout: StftLayout) {
    super(layout);
    const { binCount, binHz, hopSeconds } = layout;
    this.averageSnr = new Float32Array(binCount);
    this.localTaps = smoothingTaps(Math.round(LOCAL_REACH_HZ / binHz));
    this.globalTaps = smoothingTaps(Math.round(GLOBAL_REACH_HZ / binHz));
    this.factor = smoothingFactor(timeConstantOf(0.7, 0.008), hopSeconds);
  }

  apply(v: Vectors, { posteriorSnr, priorSnr }: VectorFrame): Vector {
    const average = v.mix(v.load(this.averageSnr), this.factor, priorSnr, 1 - this.factor);
    v.store(this.averageSnr, average);
    const inBin = v.mul(smoothedRamp(v, average, this.localTaps), smoothedRamp(v, average, this.globalTaps));
    const inFrame = this.framePresence(v.sum(average) / this.averageSnr.length);
    const prior = v.clamp(v.affine(inBin, inFrame, 0), MIN_PRIOR, 1);
    const priorLogOdds = v.sub(v.log(prior), v.logAffine(prior, -1, 1));
    const evidence = logLikelihoodRatio(v, posteriorSnr, priorSnr);
    return probabilityFromLogOdds(v, v.add(priorLogOdds, evidence));
  }

  reset(): void {
    this.averageSnr.fill(0);
    this.frameSnr = 0;
    this.peakSnr = MIN_PEAK;
  }

  /** 1 while the frame's SNR rises; then it fades as the SNR falls from its peak. */
  private framePresence(frameSnr: number): number {
    const isFalling = frameSnr < this.frameSnr;
    this.frameSnr = frameSnr;
    if (frameSnr <= RAMP_START) return 0;
    if (isFalling) return Math.min(1, Math.max(0, Math.log(frameSnr / this.peakSnr / RAMP_START) / RAMP_LOG_WIDTH));
    this.peakSnr = Math.min(MAX_PEAK, Math.max(MIN_PEAK, frameSnr));
    return 1;
  }
}

function smoothedRamp(v: Vectors, snr: Vector, taps: Float32Array): Vector {
  const smoothed = v.smooth(snr, v.load(taps));
  return v.clamp(v.affine(v.log(smoothed), 1 / RAMP_LOG_WIDTH, -Math.log(RAMP_START) / RAMP_LOG_WIDTH), 0, 1);
}

/** Of speech against noise in a single bin (eq. 5.7 without the prior). */
function logLikelihoodRatio(v: Vectors, posteriorSnr: Vector, priorSnr: Vector): Vector {
  const meanWithSpeech = v.affine(priorSnr, 1, 1);
  return v.sub(v.mul(posteriorSnr, v.div(priorSnr, meanWithSpeech)), v.log(meanWithSpeech));
}
