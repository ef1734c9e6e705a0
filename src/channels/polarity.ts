import { allocateChannels, type Block } from '../dsp/audio.ts';
import { bandMask, phaseCorrelation } from '../dsp/phase-transform.ts';
import { sumOf } from '../dsp/sums.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import { Latch } from './latch.ts';
import type { CellMeter } from './meter.ts';
import { CELL_SECONDS, type ChannelCheckSettings, cellsIn } from './settings.ts';

/** Each channel is compared with the reference in one cell of this many, and judged after so many comparisons. */
const CELLS_PER_VISIT = 4;
const VISITS_PER_VERDICT = 6;
const MEMORY_VISITS = 100;
/** Wiring does not change, so once that memory is full, most visits are skipped. */
const SETTLED_ROUNDS_PER_VISIT = 8;
const VERDICTS_TO_FLIP = 2;

/** Finds the channels whose correlation with the reference peaks downwards. */
export class Polarity {
  private readonly settings: ChannelCheckSettings;
  private readonly meter: CellMeter;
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

  constructor(settings: ChannelCheckSettings, meter: CellMeter) {
    this.settings = settings;
    this.meter = meter;
    const channelCount = meter.power.length;
    const { binHz, width, fftSize } = meter.layout;
    this.band = bandMask(binHz, width, settings.polarityBand);
    const binCount = sumOf(this.band);
    // A Hann window's bins are 1.5 times as wide as they are apart.
    const independentCount = ((settings.polarityBand.highHz - settings.polarityBand.lowHz) * CELL_SECONDS) / 1.5;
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

  /** Looks at this cell's share of the channels that can be compared with the reference. */
  update(v: Vectors, cell: Block, isComparable: (channel: number) => boolean, reference: number): void {
    if (reference !== this.reference) this.visits.fill(0);
    this.reference = reference;
    const isFullRound = Math.floor(this.cellIndex / CELLS_PER_VISIT) % SETTLED_ROUNDS_PER_VISIT === 0;
    let referenceSpectrum: Vector | undefined;
    for (let channel = this.cellIndex++ % CELLS_PER_VISIT; channel < cell.length; channel += CELLS_PER_VISIT) {
      if (channel === reference || !isComparable(channel)) continue;
      if (!isFullRound && this.visits[channel] >= MEMORY_VISITS) continue;
      referenceSpectrum ??= this.meter.spectrumOf(v, cell, reference);
      const spectrum = this.meter.spectrumOf(v, cell, channel);
      const correlation = phaseCorrelation(v, referenceSpectrum, spectrum, v.load(this.band));
      const rate = 1 / Math.min(++this.visits[channel], MEMORY_VISITS);
      const mean = v.mix(v.load(this.means[channel]), 1 - rate, correlation, rate);
      v.store(this.means[channel], mean);
      if (this.visits[channel] % VISITS_PER_VERDICT === 0) this.judge(v, channel, v.inverseFft(mean));
    }
  }

  reset(): void {
    this.inversions = this.means.map(() => new Latch());
    this.visits.fill(0);
    this.gapEnds.fill(0);
    this.reference = 0;
    this.cellIndex = 0;
  }

  /** Asks whether the channel, as it is handed on, opposes the reference as that is handed on. */
  private judge(v: Vectors, channel: number, correlation: Vector): void {
    const latch = this.inversions[channel];
    const sign = latch.isOn === this.isInverted(this.reference) ? 1 : -1;
    const peak = v.maximum(v.affine(correlation, sign, 0));
    const trough = v.maximum(v.affine(correlation, -sign, 0));
    const deviation = this.chance / Math.sqrt(Math.min(this.visits[channel], 2 * MEMORY_VISITS));
    const { troughDominance, troughDeviations, flipGapSeconds } = this.settings;
    const isOpposed = trough > troughDominance * peak && trough > troughDeviations * deviation;
    const wasOn = latch.isOn;
    latch.update(wasOn !== isOpposed, VERDICTS_TO_FLIP);
    if (latch.isOn !== wasOn) this.gapEnds[channel] = this.cellIndex + cellsIn(flipGapSeconds);
  }
}
