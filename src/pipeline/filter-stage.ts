import { FrameHistory } from '../dsp/frame-history.js';
import type { Stage } from '../dsp/stage.js';
import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.js';
import type { PostFilter } from '../enhance/post-filter.js';
import { vectors } from '../kernels/vectors.js';
import type { Feed } from './feed.js';
import type { PitchSource } from './pitch-source.js';

export interface FilterStageOptions {
  layout: StftLayout;
  filter: PostFilter;
  pitch: PitchSource;
  /** What the microphones recorded, if the frames are a beam's. */
  recordedNoise?: Feed;
  /** The most frames that can wait for their pitch. */
  maxWaitingFrames: number;
  /** The filter hears this many frames once before it starts, so that it knows the noise from the first frame on. */
  rehearsedFrames: number;
}

/** Applies a post-filter's gains to the frames of a `covering` STFT, each as soon as its pitch is known. */
export class FilterStage implements Stage<Spectra> {
  private readonly waiting: FrameHistory;
  private readonly power: Float32Array;
  private readonly output: Spectra;
  private emitted = 0;

  constructor(
    private readonly options: FilterStageOptions,
    private readonly next: Stage<Spectra>,
  ) {
    const { layout, maxWaitingFrames, rehearsedFrames } = options;
    this.waiting = new FrameHistory(2 * layout.width, maxWaitingFrames + rehearsedFrames + 1);
    this.power = new Float32Array(layout.binCount);
    this.output = allocateSpectra(layout, 1);
  }

  push(spectrum: Spectra): void {
    const { rehearsedFrames } = this.options;
    this.waiting.add().set(spectrum);
    if (this.waiting.count > rehearsedFrames && this.hasPitch(rehearsedFrames)) this.emit();
  }

  flush(): void {
    this.emit();
    this.next.flush();
  }

  reset(): void {
    this.waiting.reset();
    this.options.filter.reset();
    this.emitted = 0;
    this.next.reset();
  }

  private emit(): void {
    const { layout, filter, pitch, recordedNoise, rehearsedFrames } = this.options;
    if (this.emitted === 0) {
      // Backwards, so that the filter ends up where it is to start.
      for (let frame = Math.min(rehearsedFrames, this.waiting.count) - 1; frame >= 0; frame--) {
        filter.learn(this.powerOf(frame), pitch.at(this.centreOf(frame)));
      }
    }
    for (; this.emitted < this.waiting.count && this.hasPitch(this.emitted); this.emitted++) {
      const noise = recordedNoise?.at(this.centreOf(Math.max(this.emitted, rehearsedFrames)));
      const gains = filter.gains(this.powerOf(this.emitted), pitch.at(this.centreOf(this.emitted)), noise);
      const v = vectors();
      v.store(this.output, v.scaleBins(v.load(this.waiting.at(this.emitted)), v.load(gains), layout.width));
      this.next.push(this.output);
    }
  }

  private powerOf(frame: number): Float32Array {
    const v = vectors();
    v.store(this.power, v.power(v.load(this.waiting.at(frame)), this.options.layout.fftSize));
    return this.power;
  }

  private hasPitch(frame: number): boolean {
    return this.options.pitch.has(this.centreOf(frame));
  }

  private centreOf(frame: number): number {
    const { hop, window, sampleRate } = this.options.layout;
    return ((frame + 1) * hop - window.length / 2) / sampleRate;
  }
}
