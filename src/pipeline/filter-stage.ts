import type { Stage } from '../dsp/stage.ts';
import { allocateSpectra, coveringCentre, type Spectra, type StftLayout } from '../dsp/stft.ts';
import type { PostFilter } from '../enhance/post-filter.ts';
import { vectors } from '../kernels/vectors.ts';
import { allocateMask, type SpeechMask } from '../speech/frame.ts';
import type { PitchSource } from './feed.ts';

export interface FilterStageOptions {
  layout: StftLayout;
  /** Without one, the frames pass unchanged. */
  filter?: PostFilter;
  pitch: PitchSource;
  /** The filter hears this many frames once before it starts. */
  rehearsedFrames: number;
}

/** A preset's frames have no mask. */
type Input = { spectrum: Spectra } & Partial<SpeechMask>;
type Waiting = Required<Input>;

/** Applies a post-filter's gains to the frames of a `covering` STFT, each as soon as its pitch is known. */
export class FilterStage implements Stage<Input> {
  private readonly options: FilterStageOptions;
  private readonly next: Stage<Spectra>;
  private readonly waiting: Waiting[] = [];
  private readonly spares: Waiting[] = [];
  private emitted = 0;

  constructor(options: FilterStageOptions, next: Stage<Spectra>) {
    this.options = options;
    this.next = next;
  }

  push({ spectrum, maskLogits, combWeights }: Input): void {
    const { layout, pitch, rehearsedFrames } = this.options;
    const copy = this.spares.pop() ?? { spectrum: allocateSpectra(layout, 1), ...allocateMask() };
    copy.spectrum.set(spectrum);
    if (maskLogits) copy.maskLogits.set(maskLogits);
    if (combWeights) copy.combWeights.set(combWeights);
    this.waiting.push(copy);
    const canStart = this.waiting.length > rehearsedFrames && pitch.has(coveringCentre(layout, rehearsedFrames));
    if (this.emitted > 0 || canStart) this.emit();
  }

  flush(): void {
    this.emit();
    this.next.flush();
  }

  reset(): void {
    this.waiting.length = 0;
    this.options.filter?.reset();
    this.emitted = 0;
    this.next.reset();
  }

  private emit(): void {
    const { layout, pitch } = this.options;
    if (this.emitted === 0) this.rehearse();
    while (this.waiting.length > 0 && pitch.has(coveringCentre(layout, this.emitted))) {
      const frame = this.waiting[0];
      this.filter(frame, coveringCentre(layout, this.emitted++));
      this.waiting.shift();
      this.spares.push(frame);
      this.next.push(frame.spectrum);
    }
  }

  /** Backwards, so that the filter ends up where it is to start. */
  private rehearse(): void {
    const { layout, filter, pitch, rehearsedFrames } = this.options;
    for (let index = Math.min(rehearsedFrames, this.waiting.length) - 1; index >= 0; index--) {
      const [frame, driving] = [this.waiting[index], pitch.at(coveringCentre(layout, index))];
      const v = vectors();
      filter?.learn(v, v.power(v.load(frame.spectrum), layout.fftSize), driving, frame);
    }
  }

  private filter(frame: Waiting, seconds: number): void {
    const { layout, filter, pitch } = this.options;
    const driving = pitch.at(seconds);
    const v = vectors();
    const gains = filter?.apply(v, v.power(v.load(frame.spectrum), layout.fftSize), driving, frame);
    if (gains) v.store(frame.spectrum, v.scaleBins(v.load(frame.spectrum), gains, layout.width));
  }
}
