import { sink } from '../../src/dsp/stage.ts';
import { type Spectra, Stft, type StftLayout, stftLayout } from '../../src/dsp/stft.ts';
import { vectors } from '../../src/kernels/vectors.ts';

export const ROW_COUNT = 320;
export const LOWEST_HZ = 50;
const MAX_COLUMNS = 2000;

/**
 * The power of a stream of any length on a logarithmic frequency axis, in bounded memory:
 * whenever the columns run out, neighbours are merged.
 */
export class Spectrogram {
  readonly sampleRate: number;
  readonly columns: Float32Array[] = [];
  private readonly layout: StftLayout;
  private readonly stft: Stft;
  /** In bins. */
  private readonly rowEdges: number[];
  /** The power of the frames that the next column has so far. */
  private readonly sum: Float32Array;
  private summedFrames = 0;
  private framesPerColumn = 1;

  constructor(sampleRate: number) {
    this.sampleRate = sampleRate;
    // Long enough to part the harmonics of a low voice.
    this.layout = stftLayout({ sampleRate, frameSeconds: 0.05, hopSeconds: 0.008, window: 'hann' });
    this.rowEdges = Array.from(
      { length: ROW_COUNT + 1 },
      (_, row) => (LOWEST_HZ * (sampleRate / 2 / LOWEST_HZ) ** (row / ROW_COUNT)) / this.layout.binHz,
    );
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
    const { sum, columns, rowEdges } = this;
    const frameCount = Math.max(1, this.summedFrames);
    columns.push(
      new Float32Array(ROW_COUNT).map((_, row) => meanBetween(sum, rowEdges[row], rowEdges[row + 1]) / frameCount),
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

/** The mean of the bins between two positions or, where there are few, the level interpolated in decibels. */
function meanBetween(power: Float32Array, low: number, high: number): number {
  if (high - low < 2) {
    const position = (low + high) / 2;
    const bin = Math.floor(position);
    return power[bin] ** (bin + 1 - position) * power[bin + 1] ** (position - bin);
  }
  const [first, end] = [Math.round(low), Math.round(high)];
  let sum = 0;
  for (let bin = first; bin < end; bin++) sum += power[bin];
  return sum / (end - first);
}
