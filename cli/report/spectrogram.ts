import { sink } from '../../src/dsp/stage.js';
import { type Spectra, Stft, type StftLayout, stftLayout } from '../../src/dsp/stft.js';
import { vectors } from '../../src/kernels/vectors.js';

export const ROW_COUNT = 320;
export const LOWEST_HZ = 50;
const MAX_COLUMNS = 2000;

/**
 * The power of a stream of any length on a logarithmic frequency axis, in bounded memory:
 * whenever the columns run out, neighbours are merged.
 */
export class Spectrogram {
  readonly columns: Float32Array[] = [];
  private readonly layout: StftLayout;
  private readonly stft: Stft;
  /** The power of the frames that the next column has so far. */
  private readonly sum: Float32Array;
  private summedFrames = 0;
  private framesPerColumn = 1;

  constructor(readonly sampleRate: number) {
    // Long enough to part the harmonics of a low voice.
    this.layout = stftLayout({ sampleRate, frameSeconds: 0.05, hopSeconds: 0.008, window: 'hann' });
    this.sum = new Float32Array(this.layout.binCount);
    this.stft = new Stft(
      this.layout,
      1,
      'centred',
      sink((spectrum) => this.addFrame(spectrum)),
    );
  }

  /** The times at which the first column starts and the last ends. */
  get span(): [number, number] {
    const { hopSeconds } = this.layout;
    return [-hopSeconds / 2, (this.columns.length * this.framesPerColumn - 0.5) * hopSeconds];
  }

  push(samples: Float32Array): void {
    this.stft.push([samples]);
  }

  flush(): void {
    this.stft.flush();
    if (this.summedFrames > 0 || this.columns.length === 0) this.addColumn();
  }

  private addFrame(spectrum: Spectra): void {
    const v = vectors();
    v.store(this.sum, v.add(v.load(this.sum), v.power(v.load(spectrum), this.layout.fftSize)));
    if (++this.summedFrames === this.framesPerColumn) this.addColumn();
  }

  private addColumn(): void {
    const { sum, columns } = this;
    const binAt = (row: number) =>
      (LOWEST_HZ * (this.sampleRate / 2 / LOWEST_HZ) ** (row / ROW_COUNT)) / this.layout.binHz;
    const frameCount = Math.max(1, this.summedFrames);
    columns.push(
      new Float32Array(ROW_COUNT).map((_, row) => meanBetween(sum, binAt(row), binAt(row + 1)) / frameCount),
    );
    sum.fill(0);
    this.summedFrames = 0;
    if (columns.length < MAX_COLUMNS) return;
    for (let column = 0; column < MAX_COLUMNS / 2; column++) {
      columns[column] = columns[2 * column].map((power, row) => (power + columns[2 * column + 1][row]) / 2);
    }
    columns.length = MAX_COLUMNS / 2;
    this.framesPerColumn *= 2;
  }
}

/** A row narrower than a bin is interpolated in decibels, and a wider one is the mean of points a bin apart at most. */
function meanBetween(power: Float32Array, low: number, high: number): number {
  const count = Math.ceil(high - low);
  let sum = 0;
  for (let point = 0; point < count; point++) {
    const position = low + ((point + 0.5) * (high - low)) / count;
    const bin = Math.floor(position);
    sum += power[bin] ** (bin + 1 - position) * power[bin + 1] ** (position - bin);
  }
  return sum / count;
}
