import { FrameHistory } from '../dsp/frame-history.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra, type StftLayout, splitSpectra } from '../dsp/stft.ts';

/** Builds the stages that make one channel of `count` channels from `first` on. Every part must have one latency. */
type PartBuilder = (first: number, count: number, next: Stage<Spectra>) => Delayed<Spectra>;

/** Where a part starts, and so where the one before it ends. */
export function firstChannelOf(part: number, partCount: number, channelCount: number): number {
  return Math.round((part * channelCount) / partCount);
}

/** Makes one channel of each of several runs of channels, so that the cost grows only as fast as their number. */
export class SubArrays implements Stage<Spectra> {
  private readonly next: Stage<Spectra>;
  readonly latencyFrames: number;
  private readonly input: Spectra;
  private readonly parts: { stage: Stage<Spectra>; input: Spectra; beams: FrameHistory }[] = [];
  private readonly output: Spectra;
  private readonly outputs: Spectra[];
  private emitted = 0;

  constructor(layout: StftLayout, channelCount: number, partCount: number, build: PartBuilder, next: Stage<Spectra>) {
    this.next = next;
    const length = 2 * layout.width;
    let latency = 0;
    this.input = allocateSpectra(layout, channelCount);
    for (let part = 0; part < partCount; part++) {
      const [first, end] = [part, part + 1].map((edge) => firstChannelOf(edge, partCount, channelCount));
      const collect = { push: (beam: Spectra) => beams.add().set(beam), flush() {}, reset: () => beams.reset() };
      const built = build(first, end - first, collect);
      const beams: FrameHistory = new FrameHistory(length, built.latency + 1);
      latency = built.latency;
      this.parts.push({ stage: built.stage, input: this.input.subarray(first * length, end * length), beams });
    }
    this.latencyFrames = latency;
    this.output = allocateSpectra(layout, partCount);
    this.outputs = splitSpectra(layout, this.output);
  }

  push(spectra: Spectra): void {
    this.input.set(spectra);
    for (const { stage, input } of this.parts) stage.push(input);
    this.emit();
  }

  idle(): void {
    for (const { stage } of this.parts) stage.idle?.();
  }

  flush(): void {
    for (const { stage } of this.parts) stage.flush();
    this.emit();
    this.next.flush();
  }

  reset(): void {
    for (const { stage } of this.parts) stage.reset();
    this.emitted = 0;
    this.next.reset();
  }

  private emit(): void {
    const { parts, outputs } = this;
    for (; this.emitted < parts[0].beams.count; this.emitted++) {
      for (let part = 0; part < parts.length; part++) outputs[part].set(parts[part].beams.at(this.emitted));
      this.next.push(this.output);
    }
  }
}
