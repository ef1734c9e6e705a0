import type { Cepstra } from '../cepstrum/recursion.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { SpeechMask } from '../speech/frame.ts';
import type { Estimator, PostFilterFrame } from './estimator.ts';

/** The fields of a frame that have a value for each bin, in the order that they are worked out. */
export const BIN_FIELDS = ['power', 'noise', 'posteriorSnr', 'priorSnr', 'presence', 'speechGains', 'gains'] as const;
export type BinField = (typeof BIN_FIELDS)[number];

/** The pitch that drives the post-filter in one frame. */
export interface DrivingPitch {
  /** Hertz, 0 if unvoiced, or undefined if the post-filter is to search for itself. */
  f0: number | undefined;
  confidence: number;
}

/**
 * A `PostFilterFrame` within a step. A stage may read the fields before its own. One for the a priori SNR also finds the
 * previous frame's `speechGains`.
 */
export type VectorFrame = Record<BinField, Vector> & DrivingPitch & { speech: SpeechMask; isSilent: boolean };

/** Outside the default chain there is no speech model. */
export const NO_MASK: SpeechMask = { maskLogits: new Float32Array(0), combWeights: new Float32Array(0) };

export function emptyFrame(): VectorFrame {
  const fields = Object.fromEntries(BIN_FIELDS.map((field) => [field, 0])) as Record<BinField, Vector>;
  return { ...fields, f0: undefined, confidence: 1, speech: NO_MASK, isSilent: false };
}

/** A stage as the post-filter runs it. All share one step, so that no values are copied between them. */
export interface VectorStage {
  apply(v: Vectors, frame: VectorFrame): Vector;
  reset?(): void;
  readonly cepstra?: Cepstra;
}

/** The base of the built-in stages, through which users can call one as they would their own. */
export abstract class VectorEstimator implements Estimator, VectorStage {
  private readonly result: Float32Array;

  constructor({ binCount }: StftLayout) {
    this.result = new Float32Array(binCount);
  }

  /** A value for each bin, from those fields that the stage needs. The result is overwritten by the next call. */
  estimate(frame: Readonly<Partial<PostFilterFrame>>): Float32Array {
    const v = vectors();
    const loaded = { ...emptyFrame(), f0: frame.f0 };
    for (const field of BIN_FIELDS) {
      if (frame[field]) loaded[field] = v.load(checkBins(field, frame[field], this.result.length));
      else Object.defineProperty(loaded, field, { get: () => checkBins(field, undefined, this.result.length) });
    }
    v.store(this.result, this.apply(v, loaded));
    return this.result;
  }

  /** The same within a caller's step. */
  abstract apply(v: Vectors, frame: VectorFrame): Vector;
}

/** False for a user's own stage, even one that extends a built-in one. */
export function isBuiltIn(stage: Estimator): stage is VectorEstimator {
  return stage.estimate === VectorEstimator.prototype.estimate;
}

/** `source` names who is to blame if the values are not one a bin. */
export function checkBins(source: string, values: Float32Array | undefined, binCount: number): Float32Array {
  if (values?.length === binCount) return values;
  throw new RangeError(
    `Expected ${source} to give ${binCount} values, one a bin, but got ${values?.length ?? 'none'}.`,
  );
}
