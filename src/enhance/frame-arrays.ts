import { allocateChannels } from '../dsp/audio.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { PostFilterFrame } from './estimator.ts';
import { BIN_FIELDS, type BinField, checkBins, type VectorFrame } from './vector-estimator.ts';

/** The post-filter's frame in arrays, for the code that does not work within its step: above all, the user's. */
export class FrameArrays {
  private readonly binCount: number;
  readonly frame: PostFilterFrame;

  constructor(binCount: number, cepstra: PostFilterFrame['cepstra']) {
    this.binCount = binCount;
    const [power, noise, posteriorSnr, priorSnr, presence, speechGains, gains] = allocateChannels(7, binCount);
    this.frame = {
      power,
      f0: undefined,
      noise,
      posteriorSnr,
      priorSnr,
      presence,
      speechGains,
      gains,
      cepstra,
    };
    this.reset();
  }

  /** Copies the fields up to `last` into the arrays. */
  store(v: Vectors, frame: VectorFrame, last: BinField): void {
    this.frame.f0 = frame.f0;
    for (let field = BIN_FIELDS.indexOf(last); field >= 0; field--) {
      v.store(this.frame[BIN_FIELDS[field]], frame[BIN_FIELDS[field]]);
    }
  }

  /** Shows the fields up to `last` to a function. That may end the step, so they are loaded anew afterwards. */
  lend<Result>(v: Vectors, frame: VectorFrame, last: BinField, use: (frame: PostFilterFrame) => Result): Result {
    this.store(v, frame, last);
    const result = use(this.frame);
    vectors();
    for (let field = BIN_FIELDS.indexOf(last); field >= 0; field--) {
      frame[BIN_FIELDS[field]] = v.load(this.frame[BIN_FIELDS[field]]);
    }
    return result;
  }

  load(v: Vectors, source: string, values: Float32Array): Vector {
    return v.load(checkBins(source, values, this.binCount));
  }

  reset(): void {
    for (const field of BIN_FIELDS) this.frame[field].fill(field === 'gains' ? 1 : 0);
  }
}
