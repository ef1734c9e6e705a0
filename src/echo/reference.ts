import { allocateChannels } from '../dsp/audio.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import type { SampleQueue } from '../dsp/sample-queue.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Clock } from './clock.ts';
import type { Distortion } from './distortion.ts';
import { type EchoGrid, HOPS_PER_PARTITION, HOPS_PER_STEP } from './settings.ts';

/** The playback is read between its samples by a windowed sinc that reaches this far to each side. */
export const INTERPOLATION_REACH = 16;
/** The share of a transform at each end that is faded for learning, so that strong bins do not leak into weak ones. */
const TAPER_SHARE = 1 / 8;

/** The playback as the loudspeakers give it out and on the microphones' clock, in the spectra that the filter takes. */
export class Reference {
  private readonly grid: EchoGrid;
  private readonly playback: SampleQueue;
  private readonly clock: Clock;
  private readonly distortion: Distortion;
  /** Each channel's last transform of samples, before the distortion and after it. */
  readonly plain: Float32Array[];
  private readonly distorted: Float32Array[];
  /** The channels' spectra at each hop, and the tapered ones at each step of learning. */
  private readonly spectra: FrameHistory;
  private readonly tapered: FrameHistory;
  private readonly taper: Float32Array;
  private readonly taps = new Float32Array(2 * INTERPOLATION_REACH);
  /** Hops since the playback was last anything but digital silence. */
  private silentHops = Number.POSITIVE_INFINITY;

  constructor(grid: EchoGrid, channelCount: number, playback: SampleQueue, clock: Clock, distortion: Distortion) {
    const { fftSize, width, partitionCount } = grid;
    this.grid = grid;
    this.playback = playback;
    this.clock = clock;
    this.distortion = distortion;
    this.plain = allocateChannels(channelCount, fftSize);
    this.distorted = allocateChannels(channelCount, fftSize);
    this.spectra = new FrameHistory(2 * width * channelCount, partitionCount * HOPS_PER_PARTITION);
    this.tapered = new FrameHistory(2 * width * channelCount, (partitionCount * HOPS_PER_PARTITION) / HOPS_PER_STEP);
    const edge = TAPER_SHARE * fftSize;
    this.taper = new Float32Array(fftSize).map(
      (_, n) => Math.sin((Math.PI / 2) * Math.min(1, n / edge, (fftSize - n) / edge)) ** 2,
    );
  }

  /** Hops of playback that the filter spans. */
  get span(): number {
    return (this.grid.partitionCount + 1) * HOPS_PER_PARTITION;
  }

  get isSilent(): boolean {
    return this.silentHops >= this.span;
  }

  /** Takes in the playback for a hop of the microphones. Hops must follow each other. */
  advance(v: Vectors, index: number): void {
    const { hop, fftSize, width } = this.grid;
    const source = index * hop - this.clock.delayAt((index + 0.5) * hop);
    const taps = this.interpolator(v, source - Math.floor(source));
    const spectra = this.spectra.add();
    const tapered = index % HOPS_PER_STEP === 0 ? this.tapered.add() : undefined;
    this.silentHops++;
    for (const [channel, plain] of this.plain.entries()) {
      const around = this.playback.load(
        v,
        channel,
        Math.floor(source) - INTERPOLATION_REACH + 1,
        hop + this.taps.length - 1,
      );
      if (v.dot(around, around) > 0) this.silentHops = 0;
      const samples = v.convolve(around, taps);
      v.store(plain, v.concat(v.load(plain.subarray(hop)), samples));
      const distorted = v.concat(v.load(this.distorted[channel].subarray(hop)), this.distortion.apply(v, samples));
      v.store(this.distorted[channel], distorted);
      spectra.set(v.view(v.fft(distorted, fftSize), 2 * width), 2 * width * channel);
      tapered?.set(v.view(v.fft(v.mul(distorted, v.load(this.taper)), fftSize), 2 * width), 2 * width * channel);
      v.release(around);
    }
  }

  /** A spectrum for each partition and channel, the latest partition last. */
  partitions(v: Vectors): Vector {
    return this.latest(v, this.spectra, HOPS_PER_PARTITION);
  }

  /** The same for learning. */
  taperedPartitions(v: Vectors): Vector {
    return this.latest(v, this.tapered, HOPS_PER_PARTITION / HOPS_PER_STEP);
  }

  private latest(v: Vectors, history: FrameHistory, stride: number): Vector {
    const { partitionCount } = this.grid;
    return history.load(v, history.count - 1 - (partitionCount - 1) * stride, partitionCount, stride);
  }

  private interpolator(v: Vectors, fraction: number): Vector {
    const { taps } = this;
    const sine = Math.sin(Math.PI * fraction) / Math.PI;
    for (let tap = 0; tap < taps.length; tap++) {
      const offset = tap - (INTERPOLATION_REACH - 1) - fraction;
      const hann = 0.5 + 0.5 * Math.cos((Math.PI * offset) / INTERPOLATION_REACH);
      taps[tap] = Math.abs(offset) < 1e-6 ? 1 : ((tap % 2 ? -sine : sine) / offset) * hann;
    }
    return v.load(taps);
  }
}
