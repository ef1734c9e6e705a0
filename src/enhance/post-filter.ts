import { dbToAmplitude } from '../dsp/decibels.js';
import type { StftLayout } from '../dsp/stft.js';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.js';
import { hasSound, MAX_RATIO, type NoiseTracker } from '../noise/tracker.js';
import {
  type Choice,
  GAIN_RULES,
  GAIN_SMOOTHERS,
  makeStage,
  NOISE_TRACKERS,
  named,
  PRESENCE_ESTIMATORS,
  SNR_ESTIMATORS,
} from './choices.js';
import type { Estimator, PostFilterFrame } from './estimator.js';

/** The stages of a `PostFilter`, in the order in which they run. */
export interface PostFilterSettings {
  /** Default `minimum-statistics`. */
  noise?: Choice<keyof typeof NOISE_TRACKERS, NoiseTracker>;
  /** Default `tcs`. */
  priorSnr?: Choice<keyof typeof SNR_ESTIMATORS, Estimator>;
  /** Default `tcs`. */
  presence?: Choice<keyof typeof PRESENCE_ESTIMATORS, Estimator>;
  /** Default `wiener`. */
  gainRule?: Choice<keyof typeof GAIN_RULES, Estimator>;
  /** How presence enters the gain. An `exponent` removes more noise, and more speech. Default `factor`. */
  presenceAs?: keyof typeof PRESENCE_USES;
  /** Reworks the frame's `gains` before the floor. Default `none`. */
  gainSmoothing?: Choice<keyof typeof GAIN_SMOOTHERS, Estimator>;
  /** The lowest gain: 0 changes nothing, and −Infinity is no floor. Default −17. */
  floorDb?: number;
  /** Called with every finished frame. Copy what you keep. */
  observe?: (frame: Readonly<PostFilterFrame>) => void;
}

/** Gerkmann, Breithaupt and Martin (2008), eqs. 18 and 19. The floor serves as the gain where speech is absent. */
const PRESENCE_USES = {
  factor: (v: Vectors, gains: Vector, presence: Vector) => v.mul(gains, presence),
  exponent(v: Vectors, gains: Vector, presence: Vector, floor: number) {
    const logFloor = Math.log(Math.max(floor, 1 / MAX_RATIO));
    return v.exp(v.affine(v.mul(presence, v.affine(v.log(gains), 1, -logFloor)), 1, logFloor));
  },
};

/** Keeps the logarithm of an empty bin from swamping a cepstrum. */
const MIN_POSTERIOR_SNR = 1e-6;

/** The single-channel enhancer: from each frame's periodogram to a gain for each bin (Gerkmann 2010, figure 1.1). */
export class PostFilter {
  private readonly noiseTracker: NoiseTracker;
  private readonly snrEstimator: Estimator;
  private readonly presenceEstimator: Estimator;
  private readonly gainRule: Estimator;
  private readonly usePresence: (typeof PRESENCE_USES)['exponent'];
  private readonly gainSmoother: Estimator;
  private readonly floor: number;
  private readonly observe: PostFilterSettings['observe'];
  private readonly output: Float32Array;
  private frame: PostFilterFrame;

  constructor(
    private readonly layout: StftLayout,
    settings: PostFilterSettings = {},
  ) {
    const { noise = 'minimum-statistics', priorSnr = 'tcs', presence = 'tcs', gainRule = 'wiener' } = settings;
    const { presenceAs = 'factor', gainSmoothing = 'none', floorDb = -17 } = settings;
    if (!(floorDb <= 0)) throw new RangeError(`Expected floorDb to be 0 or negative, but got ${floorDb}.`);
    this.noiseTracker = makeStage<NoiseTracker>('noise', NOISE_TRACKERS, noise, layout);
    this.snrEstimator = makeStage<Estimator>('priorSnr', SNR_ESTIMATORS, priorSnr, layout);
    this.presenceEstimator = makeStage<Estimator>('presence', PRESENCE_ESTIMATORS, presence, layout);
    this.gainRule = makeStage<Estimator>('gainRule', GAIN_RULES, gainRule, layout);
    this.usePresence = named('presenceAs', PRESENCE_USES, presenceAs);
    this.gainSmoother = makeStage<Estimator>('gainSmoothing', GAIN_SMOOTHERS, gainSmoothing, layout);
    this.floor = dbToAmplitude(floorDb);
    this.observe = settings.observe;
    this.output = new Float32Array(layout.binCount);
    this.frame = this.emptyFrame();
  }

  /**
   * The next frame's amplitude gains, from the floor to 1. They are overwritten by the next call. Digital silence
   * changes no estimate, and keeps the last gains.
   * @param power The periodogram: `layout.binCount` squared magnitudes.
   * @param f0 The pitch in hertz, or 0 when unvoiced. Left out, the cepstral stages search for it themselves.
   * @param recordedNoise As in `PostFilterFrame`.
   */
  gains(power: Float32Array, f0?: number, recordedNoise = 0): Float32Array {
    this.frame.recordedNoise = recordedNoise;
    this.learn(power, f0);
    this.observe?.(this.frame);
    return this.output;
  }

  /** Lets every stage learn from a frame, unseen by the observer. */
  learn(power: Float32Array, f0?: number): void {
    const { frame } = this;
    frame.power = this.checked('power', power);
    frame.f0 = f0;
    frame.noise = this.checked('noise', this.noiseTracker.track(power, f0));
    if (this.measurePosteriorSnr()) {
      frame.priorSnr = this.checked('priorSnr', this.snrEstimator.estimate(frame));
      frame.presence = this.checked('presence', this.presenceEstimator.estimate(frame));
      frame.speechGains = this.checked('gainRule', this.gainRule.estimate(frame));
      this.weighByPresence();
      this.limit(this.checked('gainSmoothing', this.gainSmoother.estimate(frame)));
    }
  }

  /** Returns every stage to its state when new. */
  reset(): void {
    for (const stage of [
      this.noiseTracker,
      this.snrEstimator,
      this.presenceEstimator,
      this.gainRule,
      this.gainSmoother,
    ]) {
      stage.reset?.();
    }
    this.frame = this.emptyFrame();
  }

  /** False in digital silence, where there is none. */
  private measurePosteriorSnr(): boolean {
    const v = vectors();
    const power = v.load(this.frame.power);
    if (!hasSound(v, power)) return false;
    v.store(this.frame.posteriorSnr, v.clamp(v.div(power, v.load(this.frame.noise)), MIN_POSTERIOR_SNR, MAX_RATIO));
    return true;
  }

  private weighByPresence(): void {
    const v = vectors();
    v.store(this.output, this.usePresence(v, v.load(this.frame.speechGains), v.load(this.frame.presence), this.floor));
  }

  /** Gerkmann (2010, eq. 1.7), and a ceiling so that no bin is amplified. */
  private limit(gains: Float32Array): void {
    const v = vectors();
    v.store(this.output, v.clamp(v.load(gains), this.floor, 1));
  }

  private checked(source: string, values: Float32Array): Float32Array {
    if (values?.length === this.layout.binCount) return values;
    throw new RangeError(
      `Expected ${source} to give ${this.layout.binCount} values, one a bin, but got ${values?.length}.`,
    );
  }

  private emptyFrame(): PostFilterFrame {
    const zeros = new Float32Array(this.layout.binCount);
    return {
      power: zeros,
      f0: undefined,
      recordedNoise: 0,
      noise: zeros,
      posteriorSnr: zeros.slice(),
      priorSnr: zeros,
      presence: zeros,
      speechGains: zeros,
      gains: this.output.fill(1),
      cepstra: {
        priorSnr: this.snrEstimator.cepstra,
        presence: this.presenceEstimator.cepstra,
        gains: this.gainSmoother.cepstra,
      },
    };
  }
}
