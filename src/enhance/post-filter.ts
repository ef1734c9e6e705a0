import { dbToAmplitude } from '../dsp/decibels.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { Kept, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { hasSound, MAX_RATIO, type NoiseTracker } from '../noise/tracker.ts';
import type { SpeechMask } from '../speech/frame.ts';
import {
  type Choice,
  GAIN_RULES,
  GAIN_SMOOTHERS,
  makeStage,
  NOISE_TRACKERS,
  named,
  PRESENCE_ESTIMATORS,
  SNR_ESTIMATORS,
} from './choices.ts';
import type { Estimator, PostFilterFrame } from './estimator.ts';
import { FrameArrays } from './frame-arrays.ts';
import {
  type BinField,
  type DrivingPitch,
  emptyFrame,
  isBuiltIn,
  NO_MASK,
  type VectorStage,
} from './vector-estimator.ts';

/** The stages of a `PostFilter`, in the order in which they run. */
export interface PostFilterSettings {
  /** Default `minimum-statistics`. */
  noise?: Choice<keyof typeof NOISE_TRACKERS, NoiseTracker | VectorStage>;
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

const NAMES: OptionNames<PostFilterSettings> = {
  noise: true,
  priorSnr: true,
  presence: true,
  gainRule: true,
  presenceAs: true,
  gainSmoothing: true,
  floorDb: true,
  observe: true,
};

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
  private readonly layout: StftLayout;
  private readonly stages: Record<'noise' | 'priorSnr' | 'presence' | 'gainRule' | 'gainSmoothing', VectorStage>;
  private readonly usePresence: (typeof PRESENCE_USES)['exponent'];
  private readonly floorDb: number;
  private floor: number;
  private readonly observe: PostFilterSettings['observe'];
  private readonly frame = emptyFrame();
  private readonly lastSpeechGains: Kept;
  private readonly arrays: FrameArrays;
  /** A user's estimator may look at all of the previous frame. */
  private hasUsersEstimator = false;

  constructor(layout: StftLayout, settings: PostFilterSettings = {}) {
    checkOptions('PostFilter', settings, NAMES);
    this.layout = layout;
    const { noise = 'minimum-statistics', priorSnr = 'tcs', presence = 'tcs', gainRule = 'wiener' } = settings;
    const { presenceAs = 'factor', gainSmoothing = 'none', floorDb = -17 } = settings;
    if (!(floorDb <= 0)) throw new RangeError(`Expected floorDb to be 0 or negative, but got ${floorDb}.`);
    this.stages = {
      noise: this.noiseStage(makeStage<NoiseTracker | VectorStage>('noise', NOISE_TRACKERS, noise, layout)),
      priorSnr: this.estimatorStage('priorSnr', SNR_ESTIMATORS, priorSnr, 'posteriorSnr'),
      presence: this.estimatorStage('presence', PRESENCE_ESTIMATORS, presence, 'priorSnr'),
      gainRule: this.estimatorStage('gainRule', GAIN_RULES, gainRule, 'presence'),
      gainSmoothing: this.estimatorStage('gainSmoothing', GAIN_SMOOTHERS, gainSmoothing, 'gains'),
    };
    this.usePresence = named('presenceAs', PRESENCE_USES, presenceAs);
    this.floorDb = floorDb;
    this.floor = dbToAmplitude(floorDb);
    this.observe = settings.observe;
    this.lastSpeechGains = new Kept(layout.binCount);
    this.arrays = new FrameArrays(layout.binCount, {
      priorSnr: this.stages.priorSnr.cepstra,
      presence: this.stages.presence.cepstra,
      gains: this.stages.gainSmoothing.cepstra,
    });
  }

  /**
   * The next frame's amplitude gains, from the floor to 1. They are overwritten by the next call. Digital silence
   * changes no estimate, and keeps the last gains.
   * @param power The periodogram: `layout.binCount` squared magnitudes.
   * @param f0 The pitch in hertz, or 0 when unvoiced. Left out, the cepstral stages search for it themselves.
   */
  gains(power: Float32Array, f0?: number): Float32Array {
    const v = vectors();
    const gains = this.apply(v, this.arrays.load(v, 'power', power), { f0, confidence: 1 }, NO_MASK);
    if (gains) v.store(this.arrays.frame.gains, gains);
    return this.arrays.frame.gains;
  }

  /** For the pipeline: the same for a caller's step, whose other vectors it may end. Digital silence gets no gains. */
  apply(v: Vectors, power: Vector, pitch: DrivingPitch, speech: SpeechMask): Vector | undefined {
    const { frame, observe } = this;
    this.learn(v, power, pitch, speech);
    if (observe) this.arrays.lend(v, frame, frame.isSilent ? 'noise' : 'gains', observe);
    return frame.isSilent ? undefined : frame.gains;
  }

  /** For the pipeline: lets every stage learn from a frame, unseen by the observer. */
  learn(v: Vectors, power: Vector, { f0, confidence }: DrivingPitch, speech: SpeechMask): void {
    const { frame, stages, floor } = this;
    frame.power = power;
    frame.f0 = f0;
    frame.confidence = confidence;
    frame.speech = speech;
    frame.isSilent = !hasSound(v, power);
    frame.noise = stages.noise.apply(v, frame);
    if (frame.isSilent) return;
    frame.posteriorSnr = v.clamp(v.div(frame.power, frame.noise), MIN_POSTERIOR_SNR, MAX_RATIO);
    frame.speechGains = v.recall(this.lastSpeechGains);
    frame.priorSnr = stages.priorSnr.apply(v, frame);
    frame.presence = stages.presence.apply(v, frame);
    frame.speechGains = stages.gainRule.apply(v, frame);
    v.keep(this.lastSpeechGains, frame.speechGains);
    frame.gains = this.usePresence(v, frame.speechGains, frame.presence, floor);
    // Eq. 1.7, and a ceiling so that no bin is amplified.
    frame.gains = v.clamp(stages.gainSmoothing.apply(v, frame), floor, 1);
    if (this.hasUsersEstimator) this.arrays.store(v, frame, 'gains');
  }

  /** From the next frame on, takes no more than so many decibels off any bin, nor more than `floorDb` allows. */
  limitAttenuation(decibels: number): void {
    if (!(decibels >= 0))
      throw new RangeError(`Expected the most attenuation to be 0 dB or more, but got ${decibels}.`);
    this.floor = dbToAmplitude(Math.max(this.floorDb, -decibels));
  }

  /** Returns every stage to its state when new. */
  reset(): void {
    for (const stage of Object.values(this.stages)) stage.reset?.();
    this.lastSpeechGains.fill(0);
    this.arrays.reset();
  }

  private noiseStage(tracker: NoiseTracker | VectorStage): VectorStage {
    if (!('track' in tracker)) return tracker;
    return this.onArrays('noise', tracker, 'power', ({ power, f0 }) => tracker.track(power, f0));
  }

  /** `last` is the last field that is known when the stage runs. */
  private estimatorStage(
    setting: string,
    choices: Record<string, (layout: StftLayout) => Estimator>,
    choice: Choice<string, Estimator>,
    last: BinField,
  ): VectorStage {
    const estimator = makeStage(setting, choices, choice, this.layout);
    if (isBuiltIn(estimator)) return estimator;
    this.hasUsersEstimator = true;
    return this.onArrays(setting, estimator, last, (frame) => estimator.estimate(frame));
  }

  private onArrays(
    setting: string,
    stage: Omit<Estimator, 'estimate'>,
    last: BinField,
    estimate: Estimator['estimate'],
  ): VectorStage {
    return {
      apply: (v, frame) => this.arrays.load(v, setting, this.arrays.lend(v, frame, last, estimate)),
      reset: () => stage.reset?.(),
      cepstra: stage.cepstra,
    };
  }
}
