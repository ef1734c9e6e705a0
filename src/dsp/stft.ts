import { Kept, vectors } from '../kernels/vectors.ts';
import { allocateChannels, type Block } from './audio.ts';
import { Framer, type FramerOptions } from './framer.ts';
import { checkOptions } from './options.ts';
import { adapt, type Stage } from './stage.ts';
import { makeWindow, synthesisWindow, type WindowName } from './windows.ts';

/** The time-frequency grid of a short-time Fourier transform. */
export interface StftLayout {
  readonly sampleRate: number;
  readonly window: Float32Array;
  /** The shape of the synthesis window, which is scaled to undo `window` exactly. */
  readonly synthesisShape: Float32Array;
  /** Samples from one frame to the next. */
  readonly hop: number;
  readonly hopSeconds: number;
  /** The window's length, rounded up to a power of two. */
  readonly fftSize: number;
  /** fftSize / 2 + 1 */
  readonly binCount: number;
  readonly binHz: number;
  /** The bins padded to whole vector lanes. A spectrum is this many real parts, then as many imaginary ones. */
  readonly width: number;
}

/** One frame's spectra, channel after channel in one array. */
export type Spectra = Float32Array;

/** The frames to ask `stftLayout` for. */
export interface StftOptions {
  sampleRate: number;
  frameSeconds: number;
  hopSeconds: number;
  window: WindowName;
  /** `rectangular` is plain overlap-add. Default: as `window`. */
  synthesisWindow?: WindowName;
}

/** The grid nearest to the frame and hop asked for, in whole samples. */
export function stftLayout(options: StftOptions): StftLayout {
  checkOptions('stftLayout', options, {
    sampleRate: true,
    frameSeconds: true,
    hopSeconds: true,
    window: true,
    synthesisWindow: true,
  });
  const { sampleRate, frameSeconds, hopSeconds } = options;
  const length = 2 * Math.round((frameSeconds * sampleRate) / 2);
  const hop = Math.round(hopSeconds * sampleRate);
  const fftSize = Math.max(32, 2 ** Math.ceil(Math.log2(length)));
  const window = makeWindow(options.window, length);
  return {
    sampleRate,
    window,
    synthesisShape: options.synthesisWindow ? makeWindow(options.synthesisWindow, length) : window,
    hop,
    hopSeconds: hop / sampleRate,
    fftSize,
    binCount: fftSize / 2 + 1,
    binHz: sampleRate / fftSize,
    width: fftSize / 2 + 4,
  };
}

/** The grid of every `step`th frame. */
export function thinnedLayout(layout: StftLayout, step: number): StftLayout {
  return { ...layout, hop: step * layout.hop, hopSeconds: step * layout.hopSeconds };
}

/** The time in seconds of a `covering` frame's centre. */
export function coveringCentre({ hop, window, sampleRate }: StftLayout, frame: number): number {
  return ((frame + 1) * hop - window.length / 2) / sampleRate;
}

export function allocateSpectra(layout: StftLayout, channelCount: number): Spectra {
  return new Float32Array(2 * layout.width * channelCount);
}

/** Views of each channel's spectrum. */
export function splitSpectra(layout: StftLayout, spectra: Spectra): Spectra[] {
  const length = 2 * layout.width;
  return Array.from({ length: spectra.length / length }, (_, channel) =>
    spectra.subarray(channel * length, (channel + 1) * length),
  );
}

/** Turns blocks of samples into frames of spectra. A `centred` frame also lies in the middle of its transform. */
export class Stft extends Framer {
  constructor(layout: StftLayout, channelCount: number, alignment: FramerOptions['alignment'], next: Stage<Spectra>) {
    const spectra = allocateSpectra(layout, channelCount);
    const channels = splitSpectra(layout, spectra);
    const margin = alignment === 'centred' ? (layout.fftSize - layout.window.length) / 2 : 0;
    const padded = new Float32Array(layout.fftSize);
    padded.set(layout.window, margin);
    const paddedWindow = new Kept(padded);
    const transform = (frame: Block) => {
      const v = vectors();
      const window = v.recall(paddedWindow);
      const samples = layout.window.length < layout.fftSize ? v.fill(layout.fftSize, 0) : v.allocate(layout.fftSize);
      for (let channel = 0; channel < channelCount; channel++) {
        v.loadInto(samples, margin, frame[channel]);
        const windowed = v.mul(samples, window);
        v.store(channels[channel], v.fft(windowed, layout.fftSize));
        v.release(windowed);
      }
      return spectra;
    };
    super({ channelCount, length: layout.window.length, hop: layout.hop, alignment }, adapt(next, transform));
  }
}

/**
 * Rebuilds the samples from a `covering` STFT, a hop at a time and in time with its input. The last hop is whole, so
 * up to hop − 1 samples follow the input's end.
 */
export class InverseStft implements Stage<Spectra> {
  private readonly layout: StftLayout;
  private readonly next: Stage<Block>;
  private readonly window: Kept;
  /** What the frames so far add to the next one. */
  private readonly overlaps: Kept[];
  private readonly finished: Block;
  /** Samples still to drop, which precede the stream. */
  private leadIn: number;

  constructor(layout: StftLayout, channelCount: number, next: Stage<Block>) {
    this.layout = layout;
    this.next = next;
    this.window = new Kept(synthesisWindow(layout.window, layout.hop, layout.synthesisShape));
    this.overlaps = Array.from({ length: channelCount }, () => new Kept(this.window.length));
    this.finished = allocateChannels(channelCount, layout.hop);
    this.leadIn = this.window.length - layout.hop;
  }

  push(spectra: Spectra): void {
    const { overlaps } = this;
    const { hop, width } = this.layout;
    const v = vectors();
    const all = v.load(spectra);
    const window = v.recall(this.window);
    for (let channel = 0; channel < overlaps.length; channel++) {
      const spectrum = spectra.length > 2 * width ? v.slice(all, 2 * width * channel, 2 * width) : all;
      const sum = v.multiplyAdd(window, v.inverseFft(spectrum), v.recall(overlaps[channel]));
      v.store(this.finished[channel], sum);
      v.keep(overlaps[channel], v.slice(sum, hop, this.window.length));
    }
    const dropped = Math.min(this.leadIn, hop);
    this.leadIn -= dropped;
    if (dropped === 0) this.next.push(this.finished);
    else if (dropped < hop) this.next.push(this.finished.map((samples) => samples.subarray(dropped)));
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    for (const overlap of this.overlaps) overlap.fill(0);
    this.leadIn = this.window.length - this.layout.hop;
    this.next.reset();
  }
}
