import { allocateChannels, type Block } from '../../dsp/audio.ts';
import { bandMask, phaseCorrelation } from '../../dsp/phase-transform.ts';
import { type StftLayout, stftLayout } from '../../dsp/stft.ts';
import { sumOf } from '../../dsp/sums.ts';
import type { Vector, Vectors } from '../../kernels/vectors.ts';
import { CELL_SECONDS } from './diagnosis.ts';
import { Latch } from './latch.ts';

/** Each channel is compared with the reference in one cell of this many, and judged after so many comparisons. */
const CELLS_PER_VISIT = 4;
const VISITS_PER_VERDICT = 6;
const MEMORY_VISITS = 100;
/** Wiring does not change, so once that memory is full, most visits are skipped. */
const SETTLED_ROUNDS_PER_VISIT = 8;
/** The correlation's trough must be this many times its highest peak, and this many deviations of chance. */
const DOMINANCE = 1.5;
const DEVIATIONS = 5;
const VERDICTS_TO_FLIP = 2;
/** A flipped channel is silent this long first, so that later stages forget what they have learnt of it. */
const GAP_CELLS = Math.round(0.6 / CELL_SECONDS);
/** Sound reaches two microphones in phase at the lowest frequencies, whatever its direction. */
const BAND = { lowHz: 100, highHz: 3700 };

/** Finds the channels whose correlation with the reference peaks downwards. */
export class Polarity {
  private readonly layout: StftLayout;
  private readonly band: Float32Array;
  /** The deviation of one visit's correlation between unrelated channels. */
  private readonly chance: number;
  private readonly means: Float32Array[];
  private readonly visits: Int32Array;
  /** The cell at which each channel's last gap ends. */
  private readonly gapEnds: Float64Array;
  private inversions: Latch[] = [];
  private reference = 0;
  private cellIndex = 0;

  constructor(sampleRate: number, channelCount: number) {
    this.layout = stftLayout({ sampleRate, frameSeconds: CELL_SECONDS, hopSeconds: CELL_SECONDS, window: 'hann' });
    const { binHz, width, fftSize } = this.layout;
    this.band = bandMask(binHz, width, BAND);
    const binCount = sumOf(this.band);
    // A Hann window's bins are 1.5 times as wide as they are apart.
    const independentCount = ((BAND.highHz - BAND.lowHz) * CELL_SECONDS) / 1.5;
    this.chance = (2 * binCount) / fftSize / Math.sqrt(2 * independentCount);
    this.means = allocateChannels(channelCount, 2 * width);
    this.visits = new Int32Array(channelCount);
    this.gapEnds = new Float64Array(channelCount);
    this.reset();
  }

  isInverted(channel: number): boolean {
    return this.inversions[channel].isOn;
  }

  /** Whether a channel is in the silence that comes before its flip. The reference never is. */
  isTurning(channel: number): boolean {
    return channel !== this.reference && this.cellIndex < this.gapEnds[channel];
  }

  /** Looks at this cell's share of the channels whose weight is not 0. */
  update(v: Vectors, cell: Block, weights: Float32Array, reference: number): void {
    if (reference !== this.reference) this.visits.fill(0);
    this.reference = reference;
    const isFullRound = Math.floor(this.cellIndex / CELLS_PER_VISIT) % SETTLED_ROUNDS_PER_VISIT === 0;
    let referenceSpectrum: Vector | undefined;
    for (let channel = this.cellIndex++ % CELLS_PER_VISIT; channel < cell.length; channel += CELLS_PER_VISIT) {
      if (channel === reference || weights[channel] === 0) continue;
      if (!isFullRound && this.visits[channel] >= MEMORY_VISITS) continue;
      referenceSpectrum ??= this.spectrumOf(v, cell[reference]);
      const spectrum = this.spectrumOf(v, cell[channel]);
      const correlation = phaseCorrelation(v, referenceSpectrum, spectrum, v.load(this.band));
      const rate = 1 / Math.min(++this.visits[channel], MEMORY_VISITS);
      const mean = v.mix(v.load(this.means[channel]), 1 - rate, correlation, rate);
      v.store(this.means[channel], mean);
      if (this.visits[channel] % VISITS_PER_VERDICT === 0) this.judge(v, channel, v.inverseFft(mean));
      v.release(spectrum);
    }
  }

  reset(): void {
    this.inversions = this.means.map(() => new Latch());
    this.visits.fill(0);
    this.gapEnds.fill(0);
    this.reference = 0;
    this.cellIndex = 0;
  }

  private spectrumOf(v: Vectors, samples: Float32Array): Vector {
    const { window, fftSize } = this.layout;
    return v.fft(v.mul(v.slice(v.load(samples), 0, window.length), v.load(window)), fftSize);
  }

  /** Asks whether the channel, as it is handed on, opposes the reference as that is handed on. */
  private judge(v: Vectors, channel: number, correlation: Vector): void {
    const latch = this.inversions[channel];
    const sign = latch.isOn === this.isInverted(this.reference) ? 1 : -1;
    const peak = v.maximum(v.affine(correlation, sign, 0));
    const trough = v.maximum(v.affine(correlation, -sign, 0));
    const deviation = this.chance / Math.sqrt(Math.min(this.visits[channel], 2 * MEMORY_VISITS));
    const isOpposed = trough > DOMINANCE * peak && trough > DEVIATIONS * deviation;
    const wasOn = latch.isOn;
    latch.update(wasOn !== isOpposed, VERDICTS_TO_FLIP);
    if (latch.isOn !== wasOn) this.gapEnds[channel] = this.cellIndex + GAP_CELLS;
  }
}
