import { FrameHistory } from '../dsp/frame-history.js';
import type { Stage } from '../dsp/stage.js';
import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.js';
import type { PostFilter } from '../enhance/post-filter.js';
import { vectors } from '../kernels/vectors.js';
import type { PitchSource } from './pitch-feed.js';

export interface FilterStageOptions {
  layout: StftLayout;
  filter: PostFilter;
  /** Without it, the filter searches for the pitch itself. */
  pitch?: PitchSource;
  /** The most frames that can wait for their pitch. */
  maxWaitingFrames: number;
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
    const { layout, maxWaitingFrames } = options;
    this.waiting = new FrameHistory(2 * layout.width, maxWaitingFrames + 1);
    this.power = new Float32Array(layout.binCount);
    this.output = allocateSpectra(layout, 1);
  }

  push(spectrum: Spectra): void {
    this.waiting.add().set(spectrum);
    this.emit();
  }

  flush(): void {
    this.emit();
    this.next.flush();
  }

  reset(): void {
    this.waiting.reset();
    this.options.filter.reset();
    this.options.pitch?.reset();
    this.emitted = 0;
    this.next.reset();
  }

  private emit(): void {
    const { layout, filter, pitch } = this.options;
    while (this.emitted < this.waiting.count) {
      const centre = ((this.emitted + 1) * layout.hop - layout.window.length / 2) / layout.sampleRate;
      const f0 = pitch?.at(centre);
      if (pitch && f0 === undefined) return;
      const spectrum = this.waiting.at(this.emitted++);
      let v = vectors();
      v.store(this.power, v.power(v.load(spectrum), layout.fftSize));
      const gains = filter.gains(this.power, f0);
      v = vectors();
      v.store(this.output, v.scaleBins(v.load(spectrum), v.load(gains), layout.width));
      this.next.push(this.output);
    }
  }
}
