import type { Stage } from '../dsp/stage.ts';
import { allocateSpectra, coveringCentre, type Spectra, type StftLayout } from '../dsp/stft.ts';
import type { PostFilter } from '../enhance/post-filter.ts';
import { vectors } from '../kernels/vectors.ts';
import type { Feed } from './feed.ts';
import type { PitchSource } from './pitch-source.ts';

export interface FilterStageOptions {
  layout: StftLayout;
  filter: PostFilter;
  pitch: PitchSource;
  /** What the microphones recorded, if the frames are a beam's. */
  recordedNoise?: Feed;
  /** The filter hears this many frames once before it starts, so that it knows the noise from the first frame on. */
  rehearsedFrames: number;
}

/** Applies a post-filter's gains to the frames of a `covering` STFT, each as soon as its pitch is known. */
export class FilterStage implements Stage<Spectra> {
  private readonly options: FilterStageOptions;
  private readonly next: Stage<Spectra>;
  private readonly waiting: Spectra[] = [];
  private readonly spares: Spectra[] = [];
  private emitted = 0;

  constructor(options: FilterStageOptions, next: Stage<Spectra>) {
    this.options = options;
    this.next = next;
  }

  push(spectrum: Spectra): void {
    const { layout, pitch, rehearsedFrames } = this.options;
    const copy = this.spares.pop() ?? allocateSpectra(layout, 1);
    copy.set(spectrum);
    this.waiting.push(copy);
    const hasStarted = this.emitted > 0;
    if (hasStarted || (this.waiting.length > rehearsedFrames && pitch.has(coveringCentre(layout, rehearsedFrames))))
      this.emit();
  }

  flush(): void {
    this.emit();
    this.next.flush();
  }

  reset(): void {
    this.waiting.length = 0;
    this.options.filter.reset();
    this.emitted = 0;
    this.next.reset();
  }

  private emit(): void {
    const { layout, pitch } = this.options;
    if (this.emitted === 0) this.rehearse();
    while (this.waiting.length > 0) {
      const seconds = coveringCentre(layout, this.emitted);
      if (!pitch.has(seconds)) return;
      const spectrum = this.waiting[0];
      this.filter(spectrum, seconds);
      this.waiting.shift();
      this.spares.push(spectrum);
      this.emitted++;
      this.next.push(spectrum);
    }
  }

  /** Backwards, so that the filter ends up where it is to start. */
  private rehearse(): void {
    const { layout, filter, pitch, rehearsedFrames } = this.options;
    for (let frame = Math.min(rehearsedFrames, this.waiting.length) - 1; frame >= 0; frame--) {
      const v = vectors();
      filter.learn(v, v.power(v.load(this.waiting[frame]), layout.fftSize), pitch.at(coveringCentre(layout, frame)));
    }
  }

  private filter(spectrum: Spectra, seconds: number): void {
    const { layout, filter, pitch, recordedNoise, rehearsedFrames } = this.options;
    const noise = recordedNoise?.at(Math.max(seconds, coveringCentre(layout, rehearsedFrames))) ?? 0;
    const v = vectors();
    const gains = filter.apply(v, v.power(v.load(spectrum), layout.fftSize), pitch.at(seconds), noise);
    if (gains) v.store(spectrum, v.scaleBins(v.load(spectrum), gains, layout.width));
  }
}
