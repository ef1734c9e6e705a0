import { dbToPower } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { fixedPriorPresence } from './likelihood.ts';
import { LearningNoiseTracker } from './tracker.ts';

/** Settings of `PresenceBasedTracker`. The defaults are the paper's factors of 0.8 and 0.9 at a hop of 16 ms. */
export interface PresenceBasedSettings {
  /** Seconds over which the noise is averaged. Default 0.0717. */
  timeConstant?: number;
  /** Seconds over which presence is averaged, to find bins that are stuck below a risen noise. Default 0.152. */
  stagnationTimeConstant?: number;
}

const SPEECH_SNR = dbToPower(15);
const STUCK_PRESENCE = 0.99;

/** The probability of speech in each bin of a periodogram, by the noise so far. */
export function presenceInNoise(v: Vectors, power: Vector, noise: Vector): Vector {
  return fixedPriorPresence(v, v.div(power, noise), 1, SPEECH_SNR, 0.5);
}

/**
 * Averages each bin as far as it is unlikely to hold speech (Gerkmann and Hendriks 2012). It is cheaper than minimum
 * statistics and follows small changes sooner, but reads about 1.2 dB low.
 */
export class PresenceBasedTracker extends LearningNoiseTracker {
  private readonly meanPresence: Kept;
  private readonly noiseFactor: number;
  private readonly presenceFactor: number;

  constructor(
    layout: StftLayout,
    { timeConstant = 0.0717, stagnationTimeConstant = 0.152 }: PresenceBasedSettings = {},
  ) {
    super(layout);
    this.meanPresence = new Kept(layout.binCount);
    this.noiseFactor = smoothingFactor(timeConstant, layout.hopSeconds);
    this.presenceFactor = smoothingFactor(stagnationTimeConstant, layout.hopSeconds);
  }

  protected start(): void {
    this.meanPresence.fill(0.5);
  }

  protected learn(v: Vectors, power: Vector): void {
    const noise = v.load(this.noise);
    const presence = presenceInNoise(v, power, noise);
    const meanPresence = v.mix(v.recall(this.meanPresence), this.presenceFactor, presence, 1 - this.presenceFactor);
    const stuck = v.greater(meanPresence, v.fill(this.noise.length, STUCK_PRESENCE));
    const absence = v.max(v.affine(presence, -1, 1), v.affine(stuck, 1 - STUCK_PRESENCE, 0));
    v.keep(this.meanPresence, meanPresence);
    v.store(this.noise, v.multiplyAdd(v.affine(absence, 1 - this.noiseFactor, 0), v.sub(power, noise), noise));
  }
}
