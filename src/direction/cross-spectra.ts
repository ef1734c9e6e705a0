import { isSilent } from '../channels/present-channels.ts';
import { checkChoice } from '../dsp/choices.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { type Vectors, vectors } from '../kernels/vectors.ts';
import { Matrix, StoredMatrix } from '../linalg/matrix.ts';
import type { Aperture } from './aperture.ts';
import { type DirectionMethod, MUSIC, SRP_PHAT, type Statistics } from './methods.ts';
import { TalkerMethod } from './talker-method.ts';

export const DIRECTION_METHODS = ['talker', 'srp-phat', 'music'] as const;

/** `talker` points at what comes and goes like speech; `srp-phat` and `music` point at the strongest source. */
export type DirectionMethodName = (typeof DIRECTION_METHODS)[number];

export const CROSS_SPECTRA_SETTINGS = {
  /** Frames are worked on in batches of about this length, which share one factorisation. */
  batchSeconds: 0.25,
  recentSeconds: 0.4,
  /** The whole stream's are a sum over segments, so that a loud or a long stretch does not drown the others. */
  segmentSeconds: 4,
};

/** A recursive sum of a method's statistics. */
class Sum {
  readonly products: StoredMatrix;
  readonly weight: Float32Array;
  frameCount = 0;

  constructor(size: number, width: number) {
    this.products = new StoredMatrix(size, size, width);
    this.weight = new Float32Array(width);
  }

  add({ products, weight }: Statistics, frameCount: number, forgetting = 1): void {
    const { v } = products;
    const kept = this.frameCount > 0 ? forgetting : 0;
    this.products.accumulate(products, kept);
    v.store(this.weight, v.mix(v.load(this.weight), kept, weight, 1));
    this.frameCount = kept * this.frameCount + frameCount;
  }
}

/** Gathers a stream's frames into cross-spectra, both of the last moments and of all so far. Silence is skipped. */
export class CrossSpectra {
  private readonly layout: StftLayout;
  private readonly aperture: Aperture;
  /** Whether each microphone had sound in the last batch. */
  readonly isPresent: boolean[];
  private readonly method: DirectionMethod;
  private readonly channels: Float32Array;
  private readonly batch: Float32Array;
  private readonly columns: Float32Array[];
  private readonly soundingFrames: Int32Array;
  private readonly recent: Sum;
  private readonly segment: Sum;
  /** The finished segments' cross-spectra, each times its frames. */
  private readonly total: StoredMatrix;
  private totalFrames = 0;
  private filled = 0;

  constructor(layout: StftLayout, aperture: Aperture, method: DirectionMethodName) {
    this.layout = layout;
    this.aperture = aperture;
    checkChoice('method', DIRECTION_METHODS, method);
    const size = aperture.channels.length;
    const column = 2 * aperture.width * size;
    const length = Math.max(1, Math.round(CROSS_SPECTRA_SETTINGS.batchSeconds / layout.hopSeconds));
    if (method === 'talker') this.method = new TalkerMethod(aperture, layout.hopSeconds);
    else this.method = method === 'music' ? MUSIC : SRP_PHAT;
    this.channels = Float32Array.from(aperture.channels);
    this.batch = new Float32Array(length * column);
    this.columns = Array.from({ length }, (_, frame) => this.batch.subarray(frame * column, (frame + 1) * column));
    this.isPresent = aperture.channels.map(() => true);
    this.soundingFrames = new Int32Array(size);
    this.recent = new Sum(size, aperture.width);
    this.segment = new Sum(size, aperture.width);
    this.total = new StoredMatrix(size, size, aperture.width);
  }

  /** Takes a frame, and says whether that completed a batch. */
  add(spectra: Spectra): boolean {
    const { channels, firstBin, width } = this.aperture;
    let isSounding = false;
    for (let index = 0; index < channels.length; index++) {
      if (isSilent(spectra, channels[index], this.layout.width)) continue;
      this.soundingFrames[index]++;
      isSounding = true;
    }
    if (!isSounding) return false;
    const v = vectors();
    const band = v.columns(v.load(spectra), this.layout.width, firstBin, width);
    v.store(this.columns[this.filled++], v.gatherRows(band, 2 * width, v.load(this.channels)));
    return this.filled === this.columns.length && this.endBatch();
  }

  /** Works on the frames that are waiting, if there are any. */
  endBatch(): boolean {
    const { filled: count, recent, segment } = this;
    if (count === 0) return false;
    this.forgetLostMicrophones();
    this.filled = 0;
    const { hopSeconds } = this.layout;
    const v = vectors();
    const { recentSeconds, segmentSeconds } = CROSS_SPECTRA_SETTINGS;
    const frames = v.load(this.batch.subarray(0, count * this.columns[0].length));
    const statistics = this.method.statistics(new Matrix(v, frames, this.total.rows, this.total.width));
    recent.add(statistics, count, smoothingFactor(recentSeconds, count * hopSeconds));
    segment.add(statistics, count);
    if (segment.frameCount * hopSeconds >= segmentSeconds) {
      this.total.store(this.summed(v));
      this.totalFrames += segment.frameCount;
      segment.frameCount = 0;
    }
    return true;
  }

  /** Seconds of sound that have been worked on. */
  get seconds(): number {
    return (this.totalFrames + this.segment.frameCount) * this.layout.hopSeconds;
  }

  /** The cross-spectra of the last moments. */
  lately(v: Vectors): Matrix {
    return this.crossSpectra(v, this.recent);
  }

  /** The cross-spectra of the whole stream so far. */
  overall(v: Vectors): Matrix {
    return this.summed(v).times(1 / Math.max(1, this.totalFrames + this.segment.frameCount));
  }

  reset(): void {
    this.method.reset?.();
    this.isPresent.fill(true);
    this.soundingFrames.fill(0);
    this.total.values.fill(0);
    this.recent.frameCount = 0;
    this.segment.frameCount = 0;
    this.totalFrames = 0;
    this.filled = 0;
  }

  private summed(v: Vectors): Matrix {
    return this.total.load(v).mix(1, this.crossSpectra(v, this.segment), this.segment.frameCount);
  }

  private crossSpectra(v: Vectors, { products, weight, frameCount }: Sum): Matrix {
    if (frameCount === 0) return products.load(v).times(0);
    return this.method.crossSpectra({ products: products.load(v), weight: v.load(weight) }, frameCount);
  }

  /** A channel is left out some frames after it fails, and those frames would otherwise pass for a talker. */
  private forgetLostMicrophones(): void {
    for (let index = 0; index < this.isPresent.length; index++) {
      const wasPresent = this.isPresent[index];
      this.isPresent[index] = this.soundingFrames[index] > 0;
      if (!wasPresent || this.isPresent[index]) continue;
      this.method.forget?.([index]);
      for (const { products } of [this.recent, this.segment]) products.store(products.load(vectors()).without([index]));
    }
    this.soundingFrames.fill(0);
  }
}
