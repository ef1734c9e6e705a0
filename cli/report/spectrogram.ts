import { type Stage, sink } from '../../src/dsp/stage.ts';
import { type Spectra, Stft, stftLayout } from '../../src/dsp/stft.ts';
import { TINY, vectors } from '../../src/kernels/vectors.ts';

export const ROW_COUNT = 320;
export const LOWEST_HZ = 50;
export const RANGE_DB = 70;
/** The frames are long enough to part the harmonics of a low voice. */
const FRAMES = { frameSeconds: 0.05, hopSeconds: 0.008, window: 'hann' } as const;

/** Turns samples into columns of power on a logarithmic frequency axis, from the bottom up. A column is borrowed. */
export function spectrogramColumns(
  sampleRate: number,
  onColumn: (power: Float32Array) => void,
): Stage<Float32Array[]> & { hopSeconds: number } {
  const layout = stftLayout({ sampleRate, ...FRAMES });
  const binAt = (row: number) => (LOWEST_HZ * (sampleRate / 2 / LOWEST_HZ) ** (row / ROW_COUNT)) / layout.binHz;
  // A narrow row is read between two bins, in decibels, and a wide one is the mean of its bins.
  const rows = Array.from({ length: ROW_COUNT }, (_, row) => row);
  const narrowCount = rows.findIndex((row) => binAt(row + 1) - binAt(row) >= 2);
  const middles = Float32Array.from(rows.slice(0, narrowCount), (row) => binAt(row + 0.5));
  const edges = Float32Array.from([...rows.slice(narrowCount), ROW_COUNT], (row) => Math.round(binAt(row)));
  const widths = edges.slice(1).map((edge, row) => edge - edges[row]);
  const column = new Float32Array(ROW_COUNT);
  const toColumn = (spectrum: Spectra) => {
    const v = vectors();
    const power = v.affine(v.power(v.load(spectrum), layout.fftSize), 1, TINY);
    const narrow = v.exp(v.interpolate(v.log(power), v.load(middles)));
    v.store(column, v.concat(narrow, v.div(v.sumsBetween(power, v.load(edges)), v.load(widths))));
    onColumn(column);
  };
  return Object.assign(new Stft(layout, 1, 'centred', sink(toColumn)), { hopSeconds: layout.hopSeconds });
}

/** The spectrogram of a stream of any length, in bounded memory: whenever the columns run out, neighbours are merged. */
export class Spectrogram {
  readonly sampleRate: number;
  readonly columns: Float32Array[] = [];
  /** The greatest power before any merging. */
  peak = 0;
  private readonly maxColumns: number;
  private readonly input: ReturnType<typeof spectrogramColumns>;
  private framesPerColumn = 1;
  private frameCount = 0;

  constructor(sampleRate: number, maxColumns: number) {
    this.sampleRate = sampleRate;
    this.maxColumns = maxColumns;
    this.input = spectrogramColumns(sampleRate, (power) => this.addFrame(power));
  }

  /** The times at which the first column starts and the last ends. */
  get span(): [number, number] {
    const { hopSeconds } = this.input;
    return [-hopSeconds / 2, (this.columns.length * this.framesPerColumn - 0.5) * hopSeconds];
  }

  push(samples: Float32Array): void {
    this.input.push([samples]);
  }

  flush(): void {
    this.input.flush();
    if (this.columns.length === 0) this.columns.push(new Float32Array(ROW_COUNT));
  }

  mergeDownTo(columnCount: number): void {
    const { columns } = this;
    while (columns.length > columnCount) {
      for (let column = 0; 2 * column < columns.length; column++) {
        const v = vectors();
        const [first, second = first] = columns.slice(2 * column, 2 * column + 2).map(v.load);
        v.store(columns[column], v.mix(first, 0.5, second, 0.5));
      }
      columns.length = Math.ceil(columns.length / 2);
      this.framesPerColumn *= 2;
    }
  }

  private addFrame(power: Float32Array): void {
    const { columns, maxColumns } = this;
    if (this.frameCount === maxColumns * this.framesPerColumn) this.mergeDownTo(maxColumns / 2);
    const place = this.frameCount++ % this.framesPerColumn;
    if (place === 0) columns.push(new Float32Array(ROW_COUNT));
    const v = vectors();
    const [mean, frame] = [columns[columns.length - 1], v.load(power)];
    v.store(mean, v.mix(v.load(mean), place / (place + 1), frame, 1 / (place + 1)));
    this.peak = Math.max(this.peak, v.maximum(frame));
  }
}

/** The top of a colour scale for them all. Digital silence, whose power is `TINY`, stays at its bottom. */
export function peakOf(spectrograms: readonly Spectrogram[]): number {
  return Math.max(TINY * 10 ** (RANGE_DB / 10), ...spectrograms.map(({ peak }) => peak));
}
