import { silentChannels } from '../channels/present-channels.ts';
import type { FrameHistory } from '../dsp/frame-history.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Vectors } from '../kernels/vectors.ts';
import { Matrix } from '../linalg/matrix.ts';
import type { Stretch } from './turns.ts';

export const PASSAGE_SETTINGS = {
  /** A syllable or so: long enough to show where it comes from, and seldom shared by two turns. */
  segmentSeconds: 0.25,
  /** Frames closer than this say nearly the same of who speaks. */
  sampleSeconds: 0.032,
  /** A set of channels is learnt from if it lasts this share as long as the commonest. */
  fairShare: 0.3,
};

/** A stretch of a stream whose frames are all at hand, cut into segments. Of each segment, a few frames are sampled. */
export class Passage {
  readonly layout: StftLayout;
  readonly channelCount: number;
  /** The stream's frames from `first` up to `end`. */
  readonly first: number;
  readonly end: number;
  /** Frames from one sampled frame to the next. */
  readonly stride: number;
  readonly samplesPerSegment: number;
  readonly framesPerSegment: number;
  readonly segmentCount: number;
  private readonly history: FrameHistory;

  constructor(layout: StftLayout, channelCount: number, history: FrameHistory, first: number) {
    this.layout = layout;
    this.channelCount = channelCount;
    this.history = history;
    this.first = first;
    this.end = history.count;
    this.stride = Math.max(1, Math.round(PASSAGE_SETTINGS.sampleSeconds / layout.hopSeconds));
    this.samplesPerSegment = Math.round(PASSAGE_SETTINGS.segmentSeconds / (this.stride * layout.hopSeconds));
    this.framesPerSegment = this.samplesPerSegment * this.stride;
    this.segmentCount = Math.ceil((this.end - first) / this.framesPerSegment);
  }

  get segmentSeconds(): number {
    return this.framesPerSegment * this.layout.hopSeconds;
  }

  /** For each sampled frame, 1 if it lies in one of these stretches of the stream's frames, else 0. Without any, all do. */
  coverage(stretches?: readonly Stretch[]): Float32Array {
    const coverage = new Float32Array(this.segmentCount * this.samplesPerSegment).fill(stretches ? 0 : 1);
    const sampleAt = (frame: number) => Math.max(0, (Math.min(frame, this.end) - this.first) / this.stride);
    for (const { start, end } of stretches ?? [])
      coverage.fill(1, Math.floor(sampleAt(start)), Math.ceil(sampleAt(end)));
    return coverage;
  }

  /** A column for each sampled frame of a segment. Those past the end are zeros. */
  frames(v: Vectors, segment: number): Matrix {
    const start = this.first + segment * this.framesPerSegment;
    const frames = this.history.load(v, start, this.samplesPerSegment, this.stride);
    return new Matrix(v, frames, this.channelCount, this.layout.width);
  }

  /** The channels that are silent in a segment, just after it, or soon after and for good: a failing one is silenced late. */
  absent(segment: number): number[] {
    const silentAt = (segments: number) => {
      const frame = this.first + Math.round((segment + segments) * this.framesPerSegment);
      return silentChannels(this.history.at(Math.min(frame, this.end - 1)), this.layout.width);
    };
    const forGood = silentAt(this.segmentCount);
    const absent = [...[0, 0.5, 1.5].flatMap(silentAt), ...silentAt(4).filter((channel) => forGood.includes(channel))];
    return [...new Set(absent)].sort();
  }

  /**
   * Those of some segments that can make one covariance. A channel that is silent in only some of its frames would look
   * like a source at the others, so this takes the fullest set of channels that a fair share of the segments have.
   */
  alike<Item extends { segment: number }>(items: readonly Item[]): Item[] {
    const sounding = items.filter(({ segment }) => !this.isMute(segment));
    const groups = [...Map.groupBy(sounding, ({ segment }) => this.absent(segment).join()).values()].sort(
      (a, b) => b.length - a.length,
    );
    const fair = groups.filter(({ length }) => length >= PASSAGE_SETTINGS.fairShare * groups[0].length);
    const absentCount = ([{ segment }]: Item[]) => this.absent(segment).length;
    return fair.sort((a, b) => absentCount(a) - absentCount(b))[0] ?? [];
  }

  /** The frames without the absent channels. */
  soundFrames(v: Vectors, segment: number): Matrix {
    return this.frames(v, segment).without(this.absent(segment), false);
  }

  private isMute(segment: number): boolean {
    const middle = Math.min(this.end - 1, this.first + Math.floor((segment + 0.5) * this.framesPerSegment));
    return this.history.at(middle).every((value) => value === 0);
  }
}
