import type { SampleQueue } from '../dsp/sample-queue.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { makeWindow } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { KalmanGain, type Observation, WINDOW_POWER } from './kalman-gain.ts';
import { Reference } from './reference.ts';
import { type EchoGrid, type EchoSettings, HOPS_PER_PARTITION, HOPS_PER_STEP } from './settings.ts';

/** Multiples of this spread evenly over the past, whatever their count. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Estimates the echo at each microphone and takes it off. The filter is long and in partitions, and runs by
 * overlap-save at a hop far shorter than a partition (the generalised multidelay filter of Moulines, Ait Amrane and
 * Grenier 1995): it learns with a fine resolution, and still answers soon.
 */
export class EchoFilter {
  readonly reference: Reference;
  readonly gain: KalmanGain;
  /** The microphones' power over the error's, with each bin weighted by the error's precision. */
  removedRatio = 1;
  /** The hop at which the present path is thought to have begun. */
  pathStart = 0;
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly microphones: SampleQueue;
  private readonly rowCount: number;
  /** The conjugate weights: a column for each microphone, and a row for each partition and playback channel. */
  private readonly weights: Float32Array;
  private readonly entries: Float32Array[];
  private readonly pathPowers: Float32Array;
  /** The window of the errors, and that which keeps a partition's taps, which the conjugate reverses. */
  private readonly window: Float32Array;
  private readonly support: Float32Array;
  private readonly frequencies: Float32Array;
  /** Where the hops within that window begin and end. */
  private readonly hopEdges: Float32Array;
  private lastChange = Number.NEGATIVE_INFINITY;
  /** Running sums of what the microphones hear and of what is played. */
  private heardPower = 0;
  private playedPower = 0;

  constructor(settings: EchoSettings, grid: EchoGrid, microphones: SampleQueue, playback: SampleQueue) {
    const { fftSize, width, partitionLength, partitionCount } = grid;
    this.settings = settings;
    this.grid = grid;
    this.microphones = microphones;
    this.reference = new Reference(settings, grid, playback);
    this.gain = new KalmanGain(settings, grid, playback.channelCount);
    this.rowCount = partitionCount * playback.channelCount;
    this.weights = new Float32Array(2 * width * this.rowCount * microphones.channelCount);
    this.entries = Array.from({ length: this.rowCount * microphones.channelCount }, (_, entry) =>
      this.weights.subarray(2 * width * entry, 2 * width * (entry + 1)),
    );
    this.pathPowers = new Float32Array(width * this.rowCount);
    this.window = new Float32Array(fftSize);
    this.window.set(makeWindow('hann', partitionLength), partitionLength);
    this.support = new Float32Array(fftSize).fill(1, partitionLength + 1).fill(1, 0, 1);
    this.hopEdges = new Float32Array(HOPS_PER_PARTITION + 1).map((_, edge) => partitionLength + edge * grid.hop);
    this.frequencies = new Float32Array(width).map((_, bin) => (2 * Math.PI * bin) / fftSize);
  }

  /** Forgets the path. The new one began at a hop, and gives the microphones at most this power over the playback's. */
  restart(v: Vectors, index: number, powerRatio: number): void {
    this.weights.fill(0);
    this.pathPowers.fill(0);
    this.gain.restart(v, powerRatio);
    this.removedRatio = 1;
    this.pathStart = Math.max(0, index);
  }

  /** Each microphone's echo over the transform that ends with a hop. Only the second half of each is right. */
  echoes(v: Vectors, index: number): Vector[] {
    const { width } = this.grid;
    const spectra = v.adjointProduct(v.load(this.weights), this.reference.partitions(v, index), this.rowCount, width);
    return Array.from({ length: this.microphones.channelCount }, (_, microphone) =>
      v.inverseFft(v.slice(spectra, 2 * width * microphone, 2 * width)),
    );
  }

  /** Does a hop's share of the learning: a step in one of every few, and while the path is new, a past step in the others. */
  learn(v: Vectors, index: number, echoes: Vector[]): void {
    const { reuseSeconds, reusedPastSeconds } = this.settings;
    const { hopSeconds, width } = this.grid;
    if (index % HOPS_PER_STEP === 0) {
      this.observe(v, index, echoes);
      return;
    }
    const age = index - this.pathStart;
    const stepCount = Math.floor(Math.min(age, reusedPastSeconds / hopSeconds) / HOPS_PER_STEP);
    if (age * hopSeconds > reuseSeconds || stepCount < 2) return;
    const past =
      HOPS_PER_STEP *
      (Math.floor(index / HOPS_PER_STEP) - 1 - Math.floor(((index * GOLDEN_RATIO) % 1) * (stepCount - 1)));
    const { errors, heard } = this.errorSpectra(v, past, this.echoes(v, past));
    if (heard.length === 0) return;
    const playback = this.reference.partitions(v, past, true);
    this.adapt(v, errors, playback, this.gain.reuse(v, v.norms(errors, width), v.columnNorms(playback, 1, width)));
  }

  /** The spectrum of each microphone's error, or zeros for one that was silent for a hop of it; and the others' numbers. */
  private errorSpectra(v: Vectors, index: number, echoes: Vector[]): { errors: Vector; heard: number[] } {
    const { hop, fftSize, width } = this.grid;
    const errors = v.fill(2 * width * echoes.length, 0);
    const window = v.load(this.window);
    const edges = v.load(this.hopEdges);
    const heard: number[] = [];
    for (const [microphone, echo] of echoes.entries()) {
      const samples = this.microphones.load(v, microphone, (index + 1) * hop - fftSize, fftSize);
      if (v.maximum(v.affine(v.sumsBetween(v.abs(samples), edges), -1, 0)) < 0) {
        heard.push(microphone);
        v.place(errors, 2 * width * microphone, v.fft(v.mul(v.sub(samples, echo), window), fftSize));
      }
      v.release(samples);
    }
    return { errors, heard };
  }

  private observe(v: Vectors, index: number, echoes: Vector[]): void {
    const { hop, hopSeconds, fftSize, width } = this.grid;
    const { errors, heard } = this.errorSpectra(v, index, echoes);
    if (heard.length === 0) return;
    const estimates = v.fill(v.length(errors), 0);
    const window = v.load(this.window);
    for (const microphone of heard)
      v.place(estimates, 2 * width * microphone, v.fft(v.mul(echoes[microphone], window), fftSize));
    const playback = this.reference.partitions(v, index, true);
    const cross = v.adjointProduct(estimates, errors, echoes.length, width);
    const seen = {
      errorPower: v.norms(errors, width),
      echoPower: v.norms(estimates, width),
      correlation: v.slice(cross, 0, width),
      playbackPowers: v.columnNorms(playback, 1, width),
      pathPowers: v.load(this.pathPowers),
    };
    const step = this.gain.update(v, seen);
    if (this.gain.hasChanged) {
      const { changedSeconds, reuseSeconds } = this.settings;
      if ((index - this.lastChange) * hopSeconds > reuseSeconds / 4)
        this.pathStart = Math.max(this.pathStart, index - Math.round(changedSeconds / hopSeconds));
      this.lastChange = index;
    }

    // An echo that is τ late leaves the error −jωτ times its estimate.
    const precision = v.load(this.gain.precision);
    const frequencies = v.load(this.frequencies);
    const weights = v.mul(frequencies, precision);
    const information = v.dot(v.mul(weights, frequencies), seen.echoPower);
    const lateness = -v.dot(weights, v.slice(cross, width, width)) / (information + TINY);
    this.reference.clock.update((index + 1) * hop, lateness, information);

    const [first] = heard;
    const whitened = (spectra: Vector) =>
      v.scaleBins(v.slice(spectra, 2 * width * first, 2 * width), v.sqrt(precision), width);
    this.reference.distortion.learn(
      v,
      this.termEchoes(v, index, first, precision),
      whitened(estimates),
      whitened(errors),
    );
    this.adapt(v, errors, playback, step);
    this.judge(v, index, v.norms(v.add(errors, estimates), width), seen, precision);
  }

  /** Follows how much the filter removes, and starts it again if it does harm: the loudspeaker is muted, or the delay has jumped. */
  private judge(v: Vectors, index: number, heardPower: Vector, seen: Observation, precision: Vector): void {
    const { proofSeconds, harmfulRatio } = this.settings;
    const memory = smoothingFactor(proofSeconds, this.grid.stepSeconds);
    const ratio = v.dot(heardPower, precision) / (v.dot(seen.errorPower, precision) + TINY);
    this.removedRatio *= ((ratio + TINY) / this.removedRatio) ** (1 - memory);
    this.heardPower = memory * this.heardPower + v.sum(heardPower) / WINDOW_POWER;
    this.playedPower = memory * this.playedPower + v.sumRange(seen.playbackPowers, 0, this.grid.width) + TINY;
    if (this.removedRatio < harmfulRatio)
      this.restart(v, index - 3 * HOPS_PER_PARTITION, this.heardPower / this.playedPower);
  }

  /** The whitened echo of each term of the distortion at one microphone, through the partition that holds the direct sound. */
  private termEchoes(v: Vectors, index: number, microphone: number, precision: Vector): Vector[] {
    const { reference } = this;
    const { fftSize, width } = this.grid;
    const whitening = v.sqrt(precision);
    const window = v.load(this.window);
    const echoes = reference.distortion.orders.map(() => v.fill(2 * width, 0));
    for (let channel = 0; channel < reference.channelCount; channel++) {
      const path = v.load(this.entries[microphone * this.rowCount + channel]);
      for (const [place, term] of reference.distortion.terms(v, reference.sent(v, channel, index, fftSize)).entries()) {
        echoes[place] = v.add(echoes[place], v.adjointProduct(path, v.fft(term, fftSize), 1, width));
      }
    }
    return echoes.map((echo) => v.scaleBins(v.fft(v.mul(v.inverseFft(echo), window), fftSize), whitening, width));
  }

  /** Moves the weights, each partition's within its own taps. */
  private adapt(v: Vectors, errors: Vector, playback: Vector, step: Vector): void {
    const { fftSize, width } = this.grid;
    const support = v.load(this.support);
    const steps = v.scaleBins(playback, step, width);
    for (let row = 0; row < this.rowCount; row++) {
      const power = v.fill(width, 0);
      const changes = v.adjointProduct(errors, v.slice(steps, 2 * width * row, 2 * width), 1, width);
      for (let microphone = 0; microphone < this.microphones.channelCount; microphone++) {
        const entry = this.entries[microphone * this.rowCount + row];
        const change = v.slice(changes, 2 * width * microphone, 2 * width);
        const weights = v.add(v.load(entry), v.fft(v.mul(v.inverseFft(change), support), fftSize));
        v.store(entry, weights);
        v.place(power, 0, v.add(power, v.norms(weights, width)));
        v.release(change);
      }
      this.pathPowers.set(v.view(power, width), width * row);
      v.release(power);
    }
  }
}
