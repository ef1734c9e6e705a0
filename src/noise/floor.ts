import type { StftLayout } from '../dsp/stft.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { Kept, TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

/** Frames are averaged in blocks, and the minimum is taken over a few spans of blocks: about three seconds in all. */
const BLOCK_SECONDS = 0.08;
const MIN_FRAMES_PER_BLOCK = 3;
const SPAN_SECONDS = 0.48;
const SPAN_COUNT = 6;
/** After the first spans, the estimate changes too slowly to be made at each block. */
const EAGER_SPANS = 2;
const BLOCKS_PER_ESTIMATE = 3;
/** The minimum of n blocks of noise lies under their mean by about n to this power. */
const BIAS_EXPONENT = 0.33;
/** The share of the way that the quiet mean moves towards a quiet block. */
const QUIET_MEAN_RATE = 0.03;
/** What stands this many times above the valleys around it is a tone. */
const TONE_RATIO = 6.5;
/** Background tones are overstated, since what is left of a steady tone looks more like a voice than noise does. */
const TONE_MARGIN = 3;
/** Tones become background once the sound that comes and goes between them has this share of their power. */
const FOREGROUND_SHARE = 0.5;

/**
 * A cheap noise estimate that a held vowel does not raise. It follows each bin's mean over the quiet stretches, but only
 * as far above the valleys between the harmonics as noise would go. Steady peaks beyond that count as noise once
 * something else has sounded over them, as speech does over mains hum or a fan.
 */
export class NoiseFloor {
  /** The noise power in each bin, above zero. */
  readonly power: Kept;
  private readonly framesPerBlock: number;
  private readonly blocksPerSpan: number;
  /** Bins from the top of a steady tone to its foot. */
  private readonly toneReach: number;
  private readonly taps: Record<'block' | 'valleys' | 'band', Kept>;
  private readonly blockSum: Kept;
  private readonly quietMean: Kept;
  private readonly backgroundTones: Kept;
  private readonly spanMinima: Kept[];
  private readonly spanMeans: Kept[];
  private frameCount = 0;

  constructor({ binCount, hopSeconds, fftSize, window }: StftLayout) {
    this.framesPerBlock = Math.max(MIN_FRAMES_PER_BLOCK, Math.round(BLOCK_SECONDS / hopSeconds));
    this.blocksPerSpan = Math.max(1, Math.round(SPAN_SECONDS / (this.framesPerBlock * hopSeconds)));
    this.toneReach = Math.round((3.5 * fftSize) / window.length);
    this.taps = {
      block: new Kept(smoothingTaps(1)),
      valleys: new Kept(smoothingTaps(this.toneReach >> 1)),
      band: new Kept(smoothingTaps(3 * this.toneReach)),
    };
    const spectra = (length: number) => Array.from({ length }, () => new Kept(binCount));
    [this.power, this.blockSum, this.quietMean, this.backgroundTones] = spectra(4);
    this.spanMinima = spectra(SPAN_COUNT);
    this.spanMeans = spectra(SPAN_COUNT);
    this.reset();
  }

  /** Takes one frame's `binCount` powers and tells whether `power` changed. Digital silence teaches it nothing. */
  update(v: Vectors, power: Vector): boolean {
    if (v.sum(power) <= TINY) return false;
    const earlierBlocks = Math.floor(this.frameCount / this.framesPerBlock);
    const filled = (this.frameCount++ % this.framesPerBlock) + 1;
    const sum = filled === 1 ? power : v.add(v.recall(this.blockSum), power);
    v.keep(this.blockSum, sum);
    if (filled < this.framesPerBlock && earlierBlocks > 0) return false;
    const block = v.smooth(v.affine(sum, 1 / filled, TINY), v.recall(this.taps.block));
    this.record(v, block, earlierBlocks);
    const blockCount = earlierBlocks + 1;
    const quietMean = blockCount > 1 ? this.followQuiet(v, block, Math.max(1 / blockCount, QUIET_MEAN_RATE)) : block;
    const isDue = blockCount < EAGER_SPANS * this.blocksPerSpan || blockCount % BLOCKS_PER_ESTIMATE === 0;
    if (isDue) this.estimate(v, quietMean, blockCount);
    else v.keep(this.quietMean, quietMean);
    return isDue;
  }

  reset(): void {
    this.power.fill(TINY);
    this.backgroundTones.fill(0);
    this.frameCount = 0;
  }

  private record(v: Vectors, block: Vector, earlierBlocks: number): void {
    const span = Math.floor(earlierBlocks / this.blocksPerSpan) % SPAN_COUNT;
    const earlier = earlierBlocks % this.blocksPerSpan;
    const share = 1 / (earlier + 1);
    v.keep(this.spanMinima[span], earlier ? v.min(v.recall(this.spanMinima[span]), block) : block);
    v.keep(this.spanMeans[span], earlier ? v.mix(v.recall(this.spanMeans[span]), 1 - share, block, share) : block);
  }

  private estimate(v: Vectors, followed: Vector, blockCount: number): void {
    const spanCount = Math.min(SPAN_COUNT, Math.ceil(blockCount / this.blocksPerSpan));
    let minimum = v.recall(this.spanMinima[0]);
    for (let span = 1; span < spanCount; span++) minimum = v.min(minimum, v.recall(this.spanMinima[span]));
    const bias = Math.min(blockCount, SPAN_COUNT * this.blocksPerSpan) ** BIAS_EXPONENT;
    const quietMean = v.min(v.max(followed, v.affine(minimum, 1.3, 0)), v.affine(minimum, 1.7 * bias, 0));
    v.keep(this.quietMean, quietMean);

    const floor = v.smooth(v.opening(minimum, this.toneReach), v.recall(this.taps.valleys));
    const isTone = v.greater(minimum, v.affine(floor, TONE_RATIO, 0));
    let tones = v.mul(isTone, quietMean);
    if (!this.hasForeground(v, spanCount, isTone, v.affine(floor, 2.6 * bias, 0), v.sum(tones))) {
      tones = v.min(tones, v.recall(this.backgroundTones));
    }
    v.keep(this.backgroundTones, tones);
    v.keep(
      this.power,
      v.max(
        v.min(quietMean, v.affine(floor, TONE_RATIO * bias, 0)),
        v.affine(v.smooth(tones, v.recall(this.taps.block)), TONE_MARGIN, 0),
      ),
    );
  }

  /** Moves the quiet mean towards a block, and hardly at all in a band where the block is loud. */
  private followQuiet(v: Vectors, block: Vector, rate: number): Vector {
    const last = v.recall(this.quietMean);
    const ratio = v.clamp(v.div(block, last), 0, 4);
    const inBand = v.smooth(ratio, v.recall(this.taps.band));
    const squared = v.mul(inBand, inBand);
    const change = v.div(v.affine(ratio, rate, -rate), v.affine(v.mul(squared, squared), 1, 1));
    return v.mul(last, v.affine(change, 1, 1));
  }

  /** Whether sound has risen above `noiseCeiling` between the tones in several spans, which a click in a vowel does not. */
  private hasForeground(
    v: Vectors,
    spanCount: number,
    isTone: Vector,
    noiseCeiling: Vector,
    tonePower: number,
  ): boolean {
    const isBetween = v.affine(isTone, -1, 1);
    const threshold = v.dot(isBetween, noiseCeiling) + FOREGROUND_SHARE * tonePower;
    let loudSpans = 0;
    for (let span = 0; span < spanCount; span++) {
      if (v.dot(isBetween, v.recall(this.spanMeans[span])) > threshold) loudSpans++;
    }
    return loudSpans > 2;
  }
}
