import { allocateChannels } from '../dsp/audio.ts';
import type { SampleQueue } from '../dsp/sample-queue.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { makeWindow } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Clock } from './clock.ts';
import { Distortion } from './distortion.ts';
import { KalmanGain } from './kalman-gain.ts';
import { Reference } from './reference.ts';
import { type EchoGrid, type EchoSettings, HOPS_PER_PARTITION, HOPS_PER_STEP } from './settings.ts';

/** The two streams, on the microphones' rate. */
export interface EchoStreams {
  microphones: SampleQueue;
  microphoneCount: number;
  playback: SampleQueue;
  playbackCount: number;
}

const PROOF_SECONDS = 0.2;

/**
 * Estimates the echo at each microphone and takes it off. The filter is long and in partitions, and runs by
 * overlap-save at a hop far shorter than a partition (the generalised multidelay filter of Moulines, Ait Amrane and
 * Grenier 1995): it learns with a fine resolution, and still answers soon.
 */
export class EchoFilter {
  readonly clock: Clock;
  readonly gain: KalmanGain;
  /** The microphones' power over the error's, with each bin weighted by the error's precision. */
  removedRatio = 1;
  /** Microphones that were digital silence in the last hop. */
  silentCount = 0;
  private readonly grid: EchoGrid;
  private readonly streams: EchoStreams;
  private readonly distortion: Distortion;
  private readonly reference: Reference;
  /** The conjugate weights: a column for each microphone, and a row for each partition and playback channel. */
  private readonly weights: Float32Array;
  private readonly entries: Float32Array[][];
  private readonly pathPowers: Float32Array;
  /** The last step's spectra: each row's playback times its step, and each microphone's error. */
  private readonly steps: Float32Array;
  private readonly errors: Float32Array[];
  private hasStep = false;
  /** The window of the errors, and that which keeps a partition's (reversed) taps. */
  private readonly window: Float32Array;
  private readonly support: Float32Array;
  private readonly frequencies: Float32Array;
  /** For each microphone, the last hop in which it was digital silence. */
  private readonly lastSilent: Float64Array;

  constructor(settings: EchoSettings, grid: EchoGrid, streams: EchoStreams) {
    const { fftSize, width, partitionLength, partitionCount } = grid;
    const { microphoneCount, playbackCount } = streams;
    const rowCount = partitionCount * playbackCount;
    this.grid = grid;
    this.streams = streams;
    this.clock = new Clock(settings, grid);
    this.gain = new KalmanGain(settings, grid, playbackCount);
    this.distortion = new Distortion(settings, grid);
    this.reference = new Reference(grid, playbackCount, streams.playback, this.clock, this.distortion);
    this.weights = new Float32Array(2 * width * rowCount * microphoneCount);
    this.entries = Array.from({ length: rowCount }, (_, row) =>
      Array.from({ length: microphoneCount }, (_, microphone) => {
        const start = 2 * width * (microphone * rowCount + row);
        return this.weights.subarray(start, start + 2 * width);
      }),
    );
    this.pathPowers = new Float32Array(width * rowCount);
    this.steps = new Float32Array(2 * width * rowCount);
    this.errors = allocateChannels(microphoneCount, 2 * width);
    this.window = new Float32Array(fftSize);
    this.window.set(makeWindow('hann', partitionLength), partitionLength);
    this.support = new Float32Array(fftSize).fill(1, partitionLength + 1).fill(1, 0, 1);
    this.frequencies = new Float32Array(width).map((_, bin) => (2 * Math.PI * bin) / fftSize);
    this.lastSilent = new Float64Array(microphoneCount).fill(Number.NEGATIVE_INFINITY);
  }

  /** Makes ready to go on from a hop, after a jump in time or in the delay. */
  seek(v: Vectors, index: number): void {
    const mark = v.allocate(0);
    for (let earlier = index - this.reference.span; earlier < index; earlier++) {
      this.reference.advance(v, earlier);
      v.release(mark);
    }
  }

  /** Writes a hop of each microphone without its echo, one after another, and tells whether there was any to take off. */
  cancel(v: Vectors, index: number, target: Float32Array, learns: boolean): boolean {
    const { hop, fftSize, width } = this.grid;
    const phase = index % HOPS_PER_STEP;
    if (learns && this.hasStep) this.applyStep(v, phase);
    this.reference.advance(v, index);
    if (this.reference.isSilent) return false;
    const spectra = v.adjointProduct(v.load(this.weights), this.reference.partitions(v), this.entries.length, width);
    this.silentCount = 0;
    const echoes = this.errors.map((_, microphone) => {
      const echo = v.inverseFft(v.slice(spectra, 2 * width * microphone, 2 * width));
      const heard = this.streams.microphones.load(v, microphone, index * hop, hop);
      const isSilent = v.dot(heard, heard) === 0;
      if (isSilent) this.silentCount++;
      if (isSilent && learns) this.lastSilent[microphone] = index;
      target.set(v.view(isSilent ? heard : v.sub(heard, v.slice(echo, fftSize - hop, hop)), hop), microphone * hop);
      return echo;
    });
    if (learns && phase === 0) this.observe(v, index, echoes);
    return true;
  }

  private observe(v: Vectors, index: number, echoes: Vector[]): void {
    const { hop, fftSize, width } = this.grid;
    const window = v.load(this.window);
    const errors = v.fill(2 * width * echoes.length, 0);
    const estimates = v.fill(2 * width * echoes.length, 0);
    let guide = -1;
    for (const [microphone, echo] of echoes.entries()) {
      this.errors[microphone].fill(0);
      if (index - this.lastSilent[microphone] <= HOPS_PER_PARTITION) continue;
      if (guide < 0) guide = microphone;
      const heard = this.streams.microphones.load(v, microphone, (index + 1) * hop - fftSize, fftSize);
      const error = v.fft(v.mul(v.sub(heard, echo), window), fftSize);
      v.store(this.errors[microphone], error);
      v.place(errors, 2 * width * microphone, error);
      v.place(estimates, 2 * width * microphone, v.fft(v.mul(echo, window), fftSize));
      v.release(heard);
    }
    if (guide < 0) return;

    const playback = this.reference.taperedPartitions(v);
    const cross = v.adjointProduct(estimates, errors, echoes.length, width);
    const seen = {
      errorPower: v.norms(errors, width),
      echoPower: v.norms(estimates, width),
      correlation: v.slice(cross, 0, width),
      playbackPowers: v.columnNorms(playback, 1, width),
      pathPowers: v.load(this.pathPowers),
    };
    v.store(this.steps, v.scaleBins(playback, this.gain.update(v, seen), width));
    this.hasStep = true;

    const precision = v.load(this.gain.precision);
    const heardPower = v.norms(v.add(errors, estimates), width);
    const ratio = v.dot(heardPower, precision) / (v.dot(seen.errorPower, precision) + TINY);
    this.removedRatio *=
      (Math.max(ratio, 0.1) / this.removedRatio) ** (1 - smoothingFactor(PROOF_SECONDS, this.grid.stepSeconds));

    // An echo that is τ late leaves the error −jωτ times its estimate.
    const frequencies = v.load(this.frequencies);
    const weights = v.mul(frequencies, precision);
    const information = v.dot(v.mul(weights, frequencies), seen.echoPower);
    const lateness = -v.dot(weights, v.slice(cross, width, width)) / (information + TINY);
    this.clock.update((index + 1) * hop, lateness, information);
    this.learnDistortion(v, guide, precision);
  }

  /** From one microphone, and from the partition that holds the direct sound. */
  private learnDistortion(v: Vectors, microphone: number, precision: Vector): void {
    const { fftSize, width } = this.grid;
    const { plain } = this.reference;
    const whitening = v.sqrt(precision);
    const window = v.load(this.window);
    const terms = plain.map((samples) => this.distortion.terms(v, v.load(samples)));
    const echoes = this.distortion.orders.map((_, term) => {
      let echo = v.fill(2 * width, 0);
      for (const [channel, powers] of terms.entries()) {
        const path = v.load(this.entries[this.entries.length - plain.length + channel][microphone]);
        echo = v.add(echo, v.adjointProduct(path, v.fft(powers[term], fftSize), 1, width));
      }
      return v.scaleBins(v.fft(v.mul(v.inverseFft(echo), window), fftSize), whitening, width);
    });
    this.distortion.learn(v, echoes, v.scaleBins(v.load(this.errors[microphone]), whitening, width));
  }

  /** Changes this hop's share of the rows, the latest partition first. */
  private applyStep(v: Vectors, phase: number): void {
    const { fftSize, width } = this.grid;
    const support = v.load(this.support);
    const turn = (phase + HOPS_PER_STEP - 1) % HOPS_PER_STEP;
    for (let row = this.entries.length - 1 - turn; row >= 0; row -= HOPS_PER_STEP) {
      const step = v.load(this.steps.subarray(2 * width * row, 2 * width * (row + 1)));
      let power = v.fill(width, 0);
      for (const [microphone, entry] of this.entries[row].entries()) {
        const change = v.inverseFft(v.adjointProduct(v.load(this.errors[microphone]), step, 1, width));
        const weights = v.add(v.load(entry), v.fft(v.mul(change, support), fftSize));
        v.store(entry, weights);
        power = v.add(power, v.norms(weights, width));
      }
      this.pathPowers.set(v.view(power, width), width * row);
      v.release(step);
    }
    if (phase === 0) this.hasStep = false;
  }
}
