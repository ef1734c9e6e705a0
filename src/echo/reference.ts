import { allocateChannels, type Block } from '../dsp/audio.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { Clock } from './clock.ts';
import { Distortion } from './distortion.ts';
import { type EchoGrid, type EchoSettings, HOPS_PER_PARTITION, HOPS_PER_STEP } from './settings.ts';

/** The playback is read between its samples by a windowed sinc that reaches this far to each side. */
export const INTERPOLATION_REACH = 16;
/** The share of a transform at each end that is faded for learning, so that strong bins do not leak into weak ones. */
const TAPER_SHARE = 1 / 8;

/** The channels' spectra of the transform that ends with a hop, kept for when they are next wanted. */
class SpectrumCache {
  private readonly indices: Float64Array;
  private readonly spectra: Float32Array[];
  private readonly stride: number;

  /** It holds every `stride`th of `hopCount` hops. */
  constructor(length: number, hopCount: number, stride: number) {
    this.stride = stride;
    this.indices = new Float64Array(Math.ceil(hopCount / stride));
    this.spectra = allocateChannels(this.indices.length, length);
    this.clear();
  }

  at(index: number, compute: (target: Float32Array, index: number) => void): Float32Array {
    const place = (index / this.stride) % this.indices.length;
    if (this.indices[place] !== index) compute(this.spectra[place], index);
    this.indices[place] = index;
    return this.spectra[place];
  }

  clear(): void {
    this.indices.fill(Number.NaN);
  }
}

/** The playback as the loudspeakers give it out, on the microphones' clock, and in the spectra that the filter takes. */
export class Reference {
  readonly clock: Clock;
  readonly distortion: Distortion;
  readonly channelCount: number;
  private readonly grid: EchoGrid;
  private readonly playback: SampleQueue;
  /** The channels after the distortion, and then before it. */
  private readonly samples: SampleQueue;
  private readonly latest: Block;
  /** Hops that the filter spans, and that are kept. */
  private readonly span: number;
  private readonly keptCount: number;
  private readonly hopSpectra: SpectrumCache;
  private readonly stepSpectra: SpectrumCache;
  private readonly taperedSpectra: SpectrumCache;
  private readonly incomplete: Float32Array;
  private readonly taper: Float32Array;
  private readonly taps = new Float32Array(2 * INTERPOLATION_REACH);
  /** Where the taps begin in the playback, from a position of the microphones. */
  private offset = 0;
  /** The last hop in which the playback was anything but digital silence. */
  private lastSounding = Number.NEGATIVE_INFINITY;

  constructor(settings: EchoSettings, grid: EchoGrid, playback: SampleQueue) {
    const { fftSize, width, partitionCount, hop, hopSeconds } = grid;
    const { channelCount } = playback;
    this.grid = grid;
    this.playback = playback;
    this.channelCount = channelCount;
    this.clock = new Clock(settings, grid);
    this.distortion = new Distortion(settings, grid);
    this.span = (partitionCount + 1) * HOPS_PER_PARTITION;
    this.keptCount = this.span + Math.ceil(settings.reusedPastSeconds / hopSeconds) + HOPS_PER_STEP;
    this.samples = new SampleQueue(2 * channelCount, (this.keptCount + 2) * hop);
    this.latest = allocateChannels(2 * channelCount, hop);
    this.hopSpectra = new SpectrumCache(2 * width * channelCount, this.span, 1);
    this.stepSpectra = new SpectrumCache(2 * width * channelCount, this.keptCount, HOPS_PER_STEP);
    this.taperedSpectra = new SpectrumCache(2 * width * channelCount, this.keptCount, HOPS_PER_STEP);
    this.incomplete = new Float32Array(2 * width * channelCount);
    const edge = TAPER_SHARE * fftSize;
    this.taper = new Float32Array(fftSize).map(
      (_, n) => Math.sin((Math.PI / 2) * Math.min(1, n / edge, (fftSize - n) / edge)) ** 2,
    );
  }

  /** Whether the filter has nothing but zeros to work on. */
  get isSilent(): boolean {
    return this.samples.end > (this.lastSounding + this.span) * this.grid.hop;
  }

  /** Starts again so that the filter can work from a hop on, after a jump in time or in the delay. */
  rewind(index: number): void {
    this.samples.reset(Math.max(0, index - this.span) * this.grid.hop);
    this.lastSounding = Number.NEGATIVE_INFINITY;
    for (const cache of [this.hopSpectra, this.stepSpectra, this.taperedSpectra]) cache.clear();
  }

  /** Takes in the playback up to a position of the microphones. */
  advanceTo(v: Vectors, end: number): void {
    const { samples, latest, channelCount, distortion } = this;
    const { hop } = this.grid;
    while (samples.end < end) {
      const start = samples.end;
      const index = Math.floor(start / hop);
      const count = Math.min(end, (index + 1) * hop) - start;
      if (start === index * hop) this.beginHop(v, index);
      const taps = v.load(this.taps);
      for (let channel = 0; channel < channelCount; channel++) {
        const plain = v.convolve(
          this.playback.load(v, channel, start + this.offset, count + this.taps.length - 1),
          taps,
        );
        if (v.maximum(v.abs(plain)) > 0) this.lastSounding = index;
        latest[channel].set(v.view(distortion.apply(v, plain), count));
        latest[channelCount + channel].set(v.view(plain, count));
      }
      v.release(taps);
      samples.add(count < hop ? latest.map((channel) => channel.subarray(0, count)) : latest);
    }
  }

  /** The samples of a channel that have come so far in a hop, after a hop of zeros. */
  begun(v: Vectors, channel: number, index: number): Vector {
    const { hop } = this.grid;
    return v.slice(this.played(v, channel, index, hop), -hop, 2 * hop);
  }

  /** A channel's samples up to the end of a hop, as the loudspeaker gives them out. */
  played(v: Vectors, channel: number, index: number, count: number): Vector {
    return this.samples.load(v, channel, (index + 1) * this.grid.hop - count, count);
  }

  /** The same as they are sent to it. */
  sent(v: Vectors, channel: number, index: number, count: number): Vector {
    return this.played(v, this.channelCount + channel, index, count);
  }

  /** A spectrum for each partition of the filter and each channel, at a hop, with zeros for what has yet to come. Tapered ones are for steps alone. */
  partitions(v: Vectors, index: number, isTapered = false): Vector {
    const { fftSize, width, partitionCount, hop } = this.grid;
    const cache = isTapered ? this.taperedSpectra : index % HOPS_PER_STEP === 0 ? this.stepSpectra : this.hopSpectra;
    const length = 2 * width * this.channelCount;
    const transform = (target: Float32Array, at: number) => {
      for (let channel = 0; channel < this.channelCount; channel++) {
        const samples = this.played(v, channel, at, fftSize);
        const spectrum = v.fft(isTapered ? v.mul(samples, v.load(this.taper)) : samples, fftSize);
        target.set(v.view(spectrum, 2 * width), 2 * width * channel);
        v.release(samples);
      }
      return target;
    };
    const isWhole = index >= (partitionCount - 1) * HOPS_PER_PARTITION;
    const spectra = isWhole ? v.allocate(partitionCount * length) : v.fill(partitionCount * length, 0);
    for (let partition = 0, at = index; partition < partitionCount && at >= 0; partition++, at -= HOPS_PER_PARTITION) {
      const isComplete = (at + 1) * hop <= this.samples.end;
      v.loadInto(spectra, partition * length, isComplete ? cache.at(at, transform) : transform(this.incomplete, at));
    }
    return spectra;
  }

  /** Sets the delay for a hop. Near the earliest delay the sinc is shortened, so that it needs nothing that has yet to come. */
  private beginHop(v: Vectors, index: number): void {
    const { taps } = this;
    const { hop, earliestDelay } = this.grid;
    for (let channel = 0; channel < this.channelCount; channel++) {
      this.distortion.follow(v.maximum(v.abs(this.sent(v, channel, index - 1, hop))));
    }
    this.samples.discard((index - this.keptCount) * hop);
    const exact = this.clock.delayAt((index + 0.5) * hop);
    // A delay can only drift past the earliest if the playback comes on its own clock, and so ever further ahead.
    const isAhead = exact < earliestDelay - 1;
    const delay = isAhead ? exact : Math.max(exact, earliestDelay);
    const reach = isAhead ? INTERPOLATION_REACH : Math.min(INTERPOLATION_REACH, Math.ceil(delay) - earliestDelay);
    const fraction = Math.ceil(delay) - delay;
    const sine = Math.sin(Math.PI * fraction) / Math.PI;
    this.offset = 1 - INTERPOLATION_REACH - Math.ceil(delay);
    for (let tap = 0; tap < taps.length; tap++) {
      const offset = tap - (INTERPOLATION_REACH - 1) - fraction;
      const hann = Math.abs(offset) < reach ? 0.5 + 0.5 * Math.cos((Math.PI * offset) / reach) : 0;
      taps[tap] = Math.abs(offset) < 1e-6 ? 1 : ((tap % 2 ? -sine : sine) / offset) * hann;
    }
  }
}
