import type { Network } from '../../dsp/network.ts';
import type { Vector, Vectors } from '../../kernels/vectors.ts';
import { BAND_COUNT, type BandLevels } from './bands.ts';

/** The units of the pitch network's hidden layer: a multiple of 3, for `CoarseNetwork`. */
export const TRAIT_COUNT = 12;
const SUMMARY_LENGTH = 2 * BAND_COUNT + 4;
const SUMMARY_COUNT = 4;

/** The frame network's input: how loud each band has lately been, and how clear, sharp and steady the pitch. */
export class Context {
  private readonly network: Network;
  private readonly pitchCount: number;
  static readonly inputCount = SUMMARY_COUNT * SUMMARY_LENGTH + TRAIT_COUNT;
  /** The frames' summaries, oldest first, then what the pitch network saw at the newest frame's best pitch. */
  readonly inputs = new Float32Array(Context.inputCount);
  private readonly traits = this.inputs.subarray(SUMMARY_COUNT * SUMMARY_LENGTH);
  private lastPeak = -1;

  constructor(network: Network, pitchCount: number) {
    this.network = network;
    this.pitchCount = pitchCount;
  }

  /** Runs the pitch network on the next frame, and returns each pitch's odds against the likeliest. */
  add(v: Vectors, views: Vector, bands: BandLevels): Vector {
    const { inputs, network } = this;
    const logOdds = v.slice(network.apply(v, views), 0, this.pitchCount);
    const peak = v.argmax(logOdds);
    const highest = v.at(logOdds, peak);
    const odds = v.expWithin(v.affine(logOdds, 1, -highest), -30, 0);
    const total = v.sum(odds);
    const start = (SUMMARY_COUNT - 1) * SUMMARY_LENGTH;
    this.repeat();
    // The odds of a voice, their share near the peak and at it, and the peak's move, each scaled to about ±1.
    inputs[start] = Math.asinh(0.3 * (highest + Math.log(total)));
    inputs[start + 1] = (2 * v.sumRange(odds, peak - 2, 5)) / total - 1;
    inputs[start + 2] = 2 / total - 0.5;
    inputs[start + 3] = Math.min(Math.abs(peak - this.lastPeak), 9) / 6 - 0.75;
    inputs.set(bands.levels, start + 4);
    v.store(
      this.traits,
      v.strided(network.activations[network.layers.length - 1], peak, network.columnCount, TRAIT_COUNT),
    );
    // Before the stream stand frames like its first.
    if (this.lastPeak < 0) for (let copies = 1; copies < SUMMARY_COUNT; copies++) this.repeat();
    this.lastPeak = peak;
    return odds;
  }

  /** Moves on by a frame like the last. */
  private repeat(): void {
    this.inputs.copyWithin(0, SUMMARY_LENGTH, SUMMARY_COUNT * SUMMARY_LENGTH);
  }

  reset(): void {
    this.lastPeak = -1;
  }
}
