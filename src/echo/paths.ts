import { allocateChannels } from '../dsp/audio.ts';
import { reversedTaps } from '../dsp/fir.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { EchoGrid } from './settings.ts';

/**
 * The weights from each channel of the playback to each microphone, in partitions. They are held as conjugate spectra,
 * with a column for each microphone, and a row for each partition and channel. A step is made a few entries at a time.
 */
export class Paths {
  readonly entryCount: number;
  /** Each row's power, summed over the microphones. */
  readonly powers: Float32Array;
  private readonly grid: EchoGrid;
  private readonly microphoneCount: number;
  private readonly playbackCount: number;
  private readonly rowCount: number;
  private readonly columns: Float32Array[];
  private readonly entries: Float32Array[];
  /** The first hop's taps from each channel to each microphone, last first. */
  private readonly heads: Float32Array[];
  /** Those as they were when the hop in hand began. */
  private readonly heldHeads: Float32Array[];
  /** The window that keeps a partition's taps, which the conjugate reverses. */
  private readonly support: Float32Array;
  /** The step in hand: each microphone's error, each row's playback times its gain, and the entries that are done. */
  private readonly errors: Float32Array[];
  private readonly steps: Float32Array[];
  private doneCount: number;

  constructor(grid: EchoGrid, microphoneCount: number, playbackCount: number) {
    const { fftSize, width, partitionLength, partitionCount, hop } = grid;
    this.grid = grid;
    this.microphoneCount = microphoneCount;
    this.playbackCount = playbackCount;
    this.rowCount = partitionCount * playbackCount;
    this.entryCount = this.doneCount = this.rowCount * microphoneCount;
    this.columns = allocateChannels(microphoneCount, 2 * width * this.rowCount);
    this.entries = this.columns.flatMap((column) =>
      Array.from({ length: this.rowCount }, (_, row) => column.subarray(2 * width * row, 2 * width * (row + 1))),
    );
    this.powers = new Float32Array(width * this.rowCount);
    this.heads = allocateChannels(microphoneCount * playbackCount, hop);
    this.heldHeads = allocateChannels(this.heads.length, hop);
    this.support = new Float32Array(fftSize).fill(1, partitionLength + 1).fill(1, 0, 1);
    this.errors = allocateChannels(microphoneCount, 2 * width);
    this.steps = allocateChannels(this.rowCount, 2 * width);
  }

  get isStepping(): boolean {
    return this.doneCount < this.entryCount;
  }

  clear(): void {
    for (const values of [...this.columns, this.powers, ...this.heads]) values.fill(0);
    this.doneCount = this.entryCount;
  }

  /** Each microphone's echo of the rows' spectra. Only the second half of each is right. */
  echoes(v: Vectors, playback: Vector): Vector[] {
    const { fftSize, width } = this.grid;
    // One column at a time stays in the processor's cache.
    return this.columns.map((column) => {
      const echo = v.allocate(fftSize);
      const weights = v.load(column);
      v.place(echo, 0, v.inverseFft(v.adjointProduct(weights, playback, this.rowCount, width)));
      v.release(weights);
      return echo;
    });
  }

  /** The partition that holds the direct sound. */
  first(v: Vectors, microphone: number, channel: number): Vector {
    return v.load(this.entries[microphone * this.rowCount + channel]);
  }

  /** Keeps what `head` gives from changing until the next call. */
  holdHeads(): void {
    for (const [place, head] of this.heads.entries()) this.heldHeads[place].set(head);
  }

  head(v: Vectors, microphone: number, channel: number): Vector {
    return v.load(this.heldHeads[microphone * this.playbackCount + channel]);
  }

  /** Each entry is to move by its microphone's error times its row's step. */
  beginStep(v: Vectors, errors: Vector, steps: Vector): void {
    const length = 2 * this.grid.width;
    for (const [place, error] of this.errors.entries()) v.store(error, v.slice(errors, place * length, length));
    for (const [place, step] of this.steps.entries()) v.store(step, v.slice(steps, place * length, length));
    this.doneCount = 0;
  }

  /** Moves so many more entries, each within its own taps. */
  continueStep(v: Vectors, count: number): void {
    const { fftSize, width, hop } = this.grid;
    const support = v.load(this.support);
    for (const end = Math.min(this.entryCount, this.doneCount + count); this.doneCount < end; this.doneCount++) {
      const row = Math.floor(this.doneCount / this.microphoneCount);
      const microphone = this.doneCount % this.microphoneCount;
      const entry = this.entries[microphone * this.rowCount + row];
      const error = v.load(this.errors[microphone]);
      const change = v.inverseFft(v.adjointProduct(error, v.load(this.steps[row]), 1, width));
      const weights = v.add(v.load(entry), v.fft(v.mul(change, support), fftSize));
      v.store(entry, weights);
      const power = this.powers.subarray(width * row, width * (row + 1));
      v.store(power, v.mix(v.load(power), microphone > 0 ? 1 : 0, v.norms(weights, width), 1));
      if (row < this.playbackCount) {
        const head = this.heads[microphone * this.playbackCount + row];
        v.store(head, v.add(v.load(head), reversedTaps(v, change, hop)));
      }
      v.release(error);
    }
  }
}
