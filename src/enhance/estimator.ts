import type { Cepstra } from '../cepstrum/recursion.ts';

/**
 * What the post-filter knows of a frame, in the order that it is worked out. Each array has a value for each bin, and is
 * reused. A stage of yours finds the previous frame's values in its own field and in those after it.
 */
export interface PostFilterFrame {
  /** The periodogram, |Y|². */
  power: Float32Array;
  /** The pitch in hertz, 0 when unvoiced, or undefined when each stage is to search for it. */
  f0: number | undefined;
  /** The noise power. */
  noise: Float32Array;
  /** γ: the periodogram over the noise power. */
  posteriorSnr: Float32Array;
  /** ξ: the speech power over the noise power. */
  priorSnr: Float32Array;
  /** The probability that speech is present. */
  presence: Float32Array;
  /** The gain rule's result, which takes speech to be present. */
  speechGains: Float32Array;
  /** The amplitude gains to apply. */
  gains: Float32Array;
  /** The cepstra of the stages that have them. */
  readonly cepstra: { readonly priorSnr?: Cepstra; readonly presence?: Cepstra; readonly gains?: Cepstra };
}

/** A stage of the post-filter: an a priori SNR estimator, a presence estimator, a gain rule or a gain smoother. */
export interface Estimator {
  /** A value for each bin. The result may be reused. Frames of digital silence are left out. */
  estimate(frame: Readonly<PostFilterFrame>): Float32Array;
  reset?(): void;
  /** Shown to the post-filter's observer. */
  readonly cepstra?: Cepstra;
}
