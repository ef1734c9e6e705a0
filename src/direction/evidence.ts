import { isSilent } from '../channels/present-channels.ts';
import { checkChoice } from '../dsp/choices.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import type { Aperture } from './aperture.ts';
import { eraseMicrophone } from './matrices.ts';
import { type DirectionMethod, music, srpPhat } from './methods.ts';
import { TalkerMethod } from './talker.ts';

export const DIRECTION_METHODS = ['talker', 'srp-phat', 'music'] as const;

/** `talker` points at what comes and goes like speech; `srp-phat` and `music` point at the strongest source. */
export type DirectionMethodName = (typeof DIRECTION_METHODS)[number];

/** Frames are worked on in batches of about this length, which share one factorisation. */
const BATCH_SECONDS = 0.25;
const RECENT_SECONDS = 0.4;
/** The whole stream's evidence is a sum over segments, so that a loud or a long stretch does not drown the others. */
const SEGMENT_SECONDS = 4;

/** A weighted sum of a method's statistics. */
interface Sum {
  values?: Float32Array;
  frameCount: number;
}

/** Gathers a stream's frames into cross-spectra, both of the last moments and of all so far. Silence is skipped. */
export class Evidence {
  private readonly layout: StftLayout;
  private readonly aperture: Aperture;
  /** Whether each microphone had sound in the last batch. */
  readonly isPresent: boolean[];
  private readonly method: DirectionMethod;
  private readonly channels: Float32Array;
  private readonly batch: Float32Array;
  private readonly columns: Float32Array[];
  private readonly soundingFrames: Int32Array;
  private readonly recent: Sum = { frameCount: 0 };
  private readonly segment: Sum = { frameCount: 0 };
  /** The finished segments' cross-spectra, each times its frames. */
  private readonly total: Float32Array;
  private totalFrames = 0;
  private filled = 0;

  constructor(layout: StftLayout, aperture: Aperture, method: DirectionMethodName) {
    this.layout = layout;
    this.aperture = aperture;
    checkChoice('method', DIRECTION_METHODS, method);
    const size = aperture.channels.length;
    const column = 2 * aperture.width * size;
    const length = Math.max(1, Math.round(BATCH_SECONDS / layout.hopSeconds));
    if (method === 'talker') this.method = new TalkerMethod(aperture, layout.hopSeconds);
    else this.method = method === 'music' ? music(aperture) : srpPhat(aperture);
    this.channels = Float32Array.from(aperture.channels);
    this.batch = new Float32Array(length * column);
    this.columns = Array.from({ length }, (_, frame) => this.batch.subarray(frame * column, (frame + 1) * column));
    this.isPresent = aperture.channels.map(() => true);
    this.soundingFrames = new Int32Array(size);
    this.total = new Float32Array(column * size);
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
    this.eraseLostMicrophones();
    this.filled = 0;
    const { hopSeconds } = this.layout;
    const v = vectors();
    const statistics = this.method.statistics(v, v.slice(v.load(this.batch), 0, count * this.columns[0].length));
    accumulate(v, recent, smoothingFactor(RECENT_SECONDS, count * hopSeconds), statistics, count);
    accumulate(v, segment, 1, statistics, count);
    if (segment.frameCount * hopSeconds >= SEGMENT_SECONDS) {
      v.store(this.total, this.summed(v));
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
  lately(v: Vectors): Vector {
    return this.crossSpectra(v, this.recent);
  }

  /** The cross-spectra of the whole stream so far. */
  overall(v: Vectors): Vector {
    return v.affine(this.summed(v), 1 / Math.max(1, this.totalFrames + this.segment.frameCount), 0);
  }

  reset(): void {
    this.method.reset?.();
    this.isPresent.fill(true);
    this.soundingFrames.fill(0);
    this.total.fill(0);
    this.recent.frameCount = 0;
    this.segment.frameCount = 0;
    this.totalFrames = 0;
    this.filled = 0;
  }

  private summed(v: Vectors): Vector {
    return v.mix(v.load(this.total), 1, this.crossSpectra(v, this.segment), this.segment.frameCount);
  }

  private crossSpectra(v: Vectors, { values, frameCount }: Sum): Vector {
    if (!values || frameCount === 0) return v.fill(this.total.length, 0);
    return this.method.crossSpectra(v, v.load(values), frameCount);
  }

  /** A channel is left out some frames after it fails, and those frames would otherwise pass for a talker. */
  private eraseLostMicrophones(): void {
    for (let index = 0; index < this.isPresent.length; index++) {
      const wasPresent = this.isPresent[index];
      this.isPresent[index] = this.soundingFrames[index] > 0;
      if (!wasPresent || this.isPresent[index]) continue;
      this.method.erase?.(index);
      for (const { values } of [this.recent, this.segment]) if (values) eraseMicrophone(values, index, this.aperture);
    }
    this.soundingFrames.fill(0);
  }
}

function accumulate(v: Vectors, sum: Sum, memory: number, statistics: Vector, frameCount: number): void {
  sum.values ??= new Float32Array(v.length(statistics));
  v.store(sum.values, sum.frameCount > 0 ? v.mix(v.load(sum.values), memory, statistics, 1) : statistics);
  sum.frameCount = memory * sum.frameCount + frameCount;
}
