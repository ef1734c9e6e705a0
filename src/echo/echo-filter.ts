import { allocateChannels } from '../dsp/audio.ts';
import type { SampleQueue } from '../dsp/sample-queue.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { makeWindow } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { KalmanGain, type Observation, WINDOW_POWER } from './kalman-gain.ts';
import { Paths } from './paths.ts';
import { Reference } from './reference.ts';
import { type EchoGrid, type EchoSettings, HOPS_PER_PARTITION, HOPS_PER_STEP, type Piece } from './settings.ts';

/** Multiples of this spread evenly over the past, whatever their count. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Estimates the echo at each microphone and takes it off. The filter is long and in partitions, and runs by
 * overlap-save at a hop far shorter than a partition (the generalised multidelay filter of Moulines, Ait Amrane and
 * Grenier 1995): it learns with a fine resolution. Within a hop the first taps run sample by sample (Gardner 1995), so
 * it has no latency.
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
  private readonly paths: Paths;
  /** The echo in the hop in hand of what was played before it. */
  private readonly tails: Float32Array[];
  /** The window of the errors. */
  private readonly window: Float32Array;
  private readonly frequencies: Float32Array;
  /** Where the hops within that window begin and end. */
  private readonly hopEdges: Float32Array;
  /** The step from which the loudspeaker's curve has yet to learn, and its spectra at one microphone. */
  private curveStep?: { index: number; microphone: number };
  private readonly whitenedEstimate: Float32Array;
  private readonly whitenedError: Float32Array;
  private lastChange = Number.NEGATIVE_INFINITY;
  /** Running sums of what the microphones hear and of what is played. */
  private heardPower = 0;
  private playedPower = 0;

  constructor(settings: EchoSettings, grid: EchoGrid, microphones: SampleQueue, playback: SampleQueue) {
    const { fftSize, width, partitionLength } = grid;
    this.settings = settings;
    this.grid = grid;
    this.microphones = microphones;
    this.reference = new Reference(settings, grid, playback);
    this.gain = new KalmanGain(settings, grid, playback.channelCount);
    this.paths = new Paths(grid, microphones.channelCount, playback.channelCount);
    this.tails = allocateChannels(microphones.channelCount, grid.hop);
    [this.whitenedEstimate, this.whitenedError] = allocateChannels(2, 2 * width);
    this.window = new Float32Array(fftSize);
    this.window.set(makeWindow('hann', partitionLength), partitionLength);
    this.hopEdges = new Float32Array(HOPS_PER_PARTITION + 1).map((_, edge) => partitionLength + edge * grid.hop);
    this.frequencies = new Float32Array(width).map((_, bin) => (2 * Math.PI * bin) / fftSize);
  }

  /** Forgets the path. The new one began at a hop, and gives the microphones at most this power over the playback's. */
  restart(v: Vectors, index: number, powerRatio: number): void {
    this.paths.clear();
    this.curveStep = undefined;
    this.gain.restart(v, powerRatio);
    this.removedRatio = 1;
    this.pathStart = Math.max(0, index);
  }

  /** Prepares a hop, before any of it has come. */
  beginHop(v: Vectors, index: number): void {
    const { hop, fftSize } = this.grid;
    this.reference.advanceTo(v, index * hop);
    this.paths.holdHeads();
    const echoes = this.reference.isSilent ? undefined : this.echoes(v, index);
    for (const [microphone, tail] of this.tails.entries()) {
      v.store(tail, echoes ? v.slice(echoes[microphone], fftSize - hop, hop) : v.fill(hop, 0));
    }
  }

  /** A microphone's echo in a piece of the hop in hand, up to which the reference has come. */
  echo(v: Vectors, microphone: number, { index, from, count }: Piece): Vector {
    let echo = v.slice(v.load(this.tails[microphone]), from, count);
    for (let channel = 0; channel < this.reference.channelCount; channel++) {
      const played = v.slice(this.reference.begun(v, channel, index), from + 1, count + this.grid.hop - 1);
      echo = v.add(echo, v.convolve(played, this.paths.head(v, microphone, channel)));
    }
    return echo;
  }

  /**
   * Does the slice of the learning that is due at a position. A step begins after one hop in every few, and is spread
   * over the slices until the next. While the path is new it is hurried, and past steps fill the rest.
   */
  learn(v: Vectors, position: number): void {
    const { paths } = this;
    const { hop, sliceLength, entriesPerSlice } = this.grid;
    const index = Math.floor(position / hop) - 1;
    const slicesPerHop = hop / sliceLength;
    const isNew = this.isNewAt(index);
    // Where blocks are shorter than a hop, the slice that begins a step has work enough.
    const spared = slicesPerHop > 1 ? 1 : 0;
    const evenCount = Math.ceil(paths.entryCount / (HOPS_PER_STEP * slicesPerHop - spared));
    const count = Math.max(evenCount, isNew ? entriesPerSlice : 0);
    if (position % hop === 0 && !this.reference.isSilent) {
      const hopsLeft = HOPS_PER_STEP - (index % HOPS_PER_STEP);
      const hasRoom = !paths.isStepping && count * hopsLeft * slicesPerHop >= paths.entryCount;
      if (hopsLeft === HOPS_PER_STEP) this.observe(v, index);
      else if (isNew && hasRoom) this.recall(v, index);
      if (hopsLeft === 1) this.learnCurve(v);
      if (hopsLeft === HOPS_PER_STEP && spared > 0) return;
    }
    paths.continueStep(v, count);
  }

  /** Judges how much echo remains at a past step, without learning from it. */
  assess(v: Vectors, index: number): void {
    const powers = v.columnNorms(this.reference.partitions(v, index, true), 1, this.grid.width);
    this.gain.assess(v, powers, v.load(this.paths.powers));
  }

  /** Fits the drift to the hops from `first` up to `end`, with the path held still. The reference must be rewound after it. */
  fitDrift(v: Vectors, first: number, end: number): void {
    const { reference } = this;
    const { hop, width } = this.grid;
    let [product, square] = [0, TINY];
    reference.rewind(first);
    for (let index = first + HOPS_PER_PARTITION; index < end; index++) {
      if (index % HOPS_PER_PARTITION > 0) continue;
      const ones = v.fill(width, 1);
      reference.advanceTo(v, (index + 1) * hop);
      const { errors, estimates, cross } = this.compare(v, index);
      const precision = v.div(ones, v.affine(this.gain.spread(v, v.norms(errors, width)), 1, TINY));
      const { lateness, information } = this.lateness(v, cross, v.norms(estimates, width), precision);
      const time = (index - HOPS_PER_PARTITION / 2 - end) * hop;
      // The best cancelled steps are the latest, and would outweigh those that show the drift.
      const weight = Math.sqrt(information);
      product += weight * time * lateness;
      square += weight * time ** 2;
      v.release(ones);
    }
    reference.clock.correct(product / square);
  }

  private isNewAt(index: number): boolean {
    return (index - this.pathStart) * this.grid.hopSeconds <= this.settings.reuseSeconds;
  }

  /** Each microphone's echo over the transform that ends with a hop. Only the second half of each is right. */
  private echoes(v: Vectors, index: number): Vector[] {
    return this.paths.echoes(v, this.reference.partitions(v, index));
  }

  /** Takes a step of the present path's past again. */
  private recall(v: Vectors, index: number): void {
    const { hopSeconds, width } = this.grid;
    const age = Math.min(index - this.pathStart, this.settings.reusedPastSeconds / hopSeconds);
    const stepCount = Math.floor(age / HOPS_PER_STEP);
    if (stepCount < 2) return;
    const stepsBack = 1 + Math.floor(((index * GOLDEN_RATIO) % 1) * (stepCount - 1));
    const past = HOPS_PER_STEP * (Math.floor(index / HOPS_PER_STEP) - stepsBack);
    const { errors, heard } = this.errorSpectra(v, past, this.echoes(v, past));
    if (heard.length === 0) return;
    const playback = this.reference.partitions(v, past, true);
    const step = this.gain.reuse(v, v.norms(errors, width), v.columnNorms(playback, 1, width));
    this.paths.beginStep(v, errors, v.scaleBins(playback, step, width));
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

  /** Those with the spectra of the echoes' estimates, and the sum of the errors times the estimates' conjugates. */
  private compare(v: Vectors, index: number): { errors: Vector; estimates: Vector; cross: Vector; heard: number[] } {
    const { fftSize, width } = this.grid;
    const echoes = this.echoes(v, index);
    const { errors, heard } = this.errorSpectra(v, index, echoes);
    const estimates = v.fill(v.length(errors), 0);
    const window = v.load(this.window);
    for (const microphone of heard)
      v.place(estimates, 2 * width * microphone, v.fft(v.mul(echoes[microphone], window), fftSize));
    return { errors, estimates, cross: v.adjointProduct(estimates, errors, echoes.length, width), heard };
  }

  /** An echo that is τ samples late leaves the error −jωτ times its estimate. The information is the inverse of τ's variance. */
  private lateness(v: Vectors, cross: Vector, echoPower: Vector, precision: Vector) {
    const { width } = this.grid;
    const frequencies = v.load(this.frequencies);
    const weights = v.mul(frequencies, precision);
    const information = v.dot(v.mul(weights, frequencies), echoPower);
    return { lateness: -v.dot(weights, v.slice(cross, width, width)) / (information + TINY), information };
  }

  private observe(v: Vectors, index: number): void {
    const { hop, hopSeconds, width } = this.grid;
    const { errors, estimates, cross, heard } = this.compare(v, index);
    if (heard.length === 0) return;
    const playback = this.reference.partitions(v, index, true);
    const seen = {
      errorPower: v.norms(errors, width),
      echoPower: v.norms(estimates, width),
      correlation: v.slice(cross, 0, width),
      playbackPowers: v.columnNorms(playback, 1, width),
      pathPowers: v.load(this.paths.powers),
    };
    // Steps overlap by half, so once the path is known, the curve and the weights may take turns.
    const isNew = this.isNewAt(index);
    const isEven = index % (2 * HOPS_PER_STEP) === 0;
    const moves = isNew || !isEven || this.grid.stepSeconds >= this.settings.leastStepSeconds;
    const step = this.gain.update(v, seen, moves ? this.settings.freshShare : 0);
    if (this.gain.hasChanged) {
      const { changedSeconds, reuseSeconds } = this.settings;
      if ((index - this.lastChange) * hopSeconds > reuseSeconds / 4)
        this.pathStart = Math.max(this.pathStart, index - Math.round(changedSeconds / hopSeconds));
      this.lastChange = index;
    }

    const precision = v.load(this.gain.precision);
    const { lateness, information } = this.lateness(v, cross, seen.echoPower, precision);
    this.reference.clock.update((index + 1) * hop, lateness, information);

    if (isNew || isEven) {
      const [microphone] = heard;
      const whitened = (spectra: Vector) =>
        v.scaleBins(v.slice(spectra, 2 * width * microphone, 2 * width), v.sqrt(precision), width);
      v.store(this.whitenedEstimate, whitened(estimates));
      v.store(this.whitenedError, whitened(errors));
      this.curveStep = { index, microphone };
    }
    if (moves) this.paths.beginStep(v, errors, v.scaleBins(playback, step, width));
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

  private learnCurve(v: Vectors): void {
    if (!this.curveStep) return;
    const echoes = this.termEchoes(v, this.curveStep.index, this.curveStep.microphone);
    this.reference.distortion.learn(v, echoes, v.load(this.whitenedEstimate), v.load(this.whitenedError));
    this.curveStep = undefined;
  }

  /** The whitened echo of each term of the distortion at one microphone, through the partition that holds the direct sound. */
  private termEchoes(v: Vectors, index: number, microphone: number): Vector[] {
    const { reference } = this;
    const { fftSize, width } = this.grid;
    const whitening = v.sqrt(v.load(this.gain.precision));
    const window = v.load(this.window);
    const echoes = reference.distortion.orders.map(() => v.fill(2 * width, 0));
    for (let channel = 0; channel < reference.channelCount; channel++) {
      const path = this.paths.first(v, microphone, channel);
      for (const [place, term] of reference.distortion.terms(v, reference.sent(v, channel, index, fftSize)).entries()) {
        echoes[place] = v.add(echoes[place], v.adjointProduct(path, v.fft(term, fftSize), 1, width));
      }
    }
    return echoes.map((echo) => v.scaleBins(v.fft(v.mul(v.inverseFft(echo), window), fftSize), whitening, width));
  }
}
