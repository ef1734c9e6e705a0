import type { StftLayout } from '../dsp/stft.js';
import { smoothingTaps } from '../dsp/windows.js';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.js';

/** Frames are averaged in blocks, and the minimum is taken over a few spans of blocks: about three seconds in all. */
const BLOCK_SECONDS = 0.08;
const BLOCKS_PER_SPAN = 6;
const SPAN_COUNT = 6;
/** The minimum of n blocks of noise lies under their mean by about n to this power. */
const BIAS_EXPONENT = 0.33;
/** A bin holds a tone when its minimum is this many times the floor around it. */
const TONE_RATIO = 5;
/** Tones become background once the sound that comes and goes between them has this share of their power. */
const FOREGROUND_SHARE = 0.5;

/**
 * A cheap noise estimate that a held vowel does not raise. It takes each bin's minimum over time, and then the valleys
 * of that over frequency. The peaks that this leaves out count as noise only once something else has sounded over them,
 * as speech does over mains hum or a fan.
 */
export class NoiseFloor {
  /** The noise power in each bin, above zero. */
  readonly power: Float32Array;
  private readonly framesPerBlock: number;
  /** Bins from the top of a steady tone to its foot. */
  private readonly toneReach: number;
  private readonly blockTaps = smoothingTaps(1);
  private readonly floorTaps: Float32Array;
  private readonly blockSum: Float32Array;
  private readonly minima: Float32Array[];
  /** The mean power of each span. */
  private readonly means: Float32Array[];
  private readonly tones: Float32Array;
  private frameCount = 0;

  constructor({ binCount, hopSeconds, fftSize, window }: StftLayout) {
    const allocate = () => new Float32Array(binCount);
    this.framesPerBlock = Math.max(1, Math.round(BLOCK_SECONDS / hopSeconds));
    this.toneReach = Math.round((3.5 * fftSize) / window.length);
    this.floorTaps = smoothingTaps(this.toneReach >> 1);
    this.power = allocate();
    this.blockSum = allocate();
    this.tones = allocate();
    this.minima = Array.from({ length: SPAN_COUNT }, allocate);
    this.means = Array.from({ length: SPAN_COUNT }, allocate);
    this.reset();
  }

  /** Takes one frame's `binCount` powers and tells whether `power` changed. Digital silence teaches it nothing. */
  update(v: Vectors, power: Vector): boolean {
    if (v.maximum(power) <= TINY) return false;
    const filled = (this.frameCount++ % this.framesPerBlock) + 1;
    const sum = filled === 1 ? power : v.add(v.load(this.blockSum), power);
    v.store(this.blockSum, sum);
    const block = Math.floor((this.frameCount - 1) / this.framesPerBlock);
    if (filled < this.framesPerBlock && block > 0) return false;
    this.record(v, smooth(v, v.affine(sum, 1 / filled, TINY), this.blockTaps), block);
    this.estimate(v, block + 1);
    return true;
  }

  reset(): void {
    this.power.fill(TINY);
    this.tones.fill(0);
    this.frameCount = 0;
  }

  private record(v: Vectors, mean: Vector, block: number): void {
    const span = Math.floor(block / BLOCKS_PER_SPAN) % SPAN_COUNT;
    const earlier = block % BLOCKS_PER_SPAN;
    const share = 1 / (earlier + 1);
    v.store(this.minima[span], earlier ? v.min(v.load(this.minima[span]), mean) : mean);
    v.store(this.means[span], earlier ? v.mix(v.load(this.means[span]), 1 - share, mean, share) : mean);
  }

  private estimate(v: Vectors, blockCount: number): void {
    const spanCount = Math.min(SPAN_COUNT, Math.ceil(blockCount / BLOCKS_PER_SPAN));
    let minimum = v.load(this.minima[0]);
    for (let span = 1; span < spanCount; span++) minimum = v.min(minimum, v.load(this.minima[span]));
    const bias = Math.min(blockCount, SPAN_COUNT * BLOCKS_PER_SPAN) ** BIAS_EXPONENT;
    const floor = v.affine(smooth(v, valleys(v, minimum, this.toneReach), this.floorTaps), 1.3 * bias, 0);

    const isTone = v.greater(minimum, v.affine(floor, TONE_RATIO / bias, 0));
    const tones = v.mul(isTone, v.affine(minimum, 1.5, 0));
    const isBackground = this.hasForeground(v, spanCount, isTone, floor, v.sum(tones));
    const background = isBackground ? tones : v.min(tones, v.load(this.tones));
    v.store(this.tones, background);
    v.store(this.power, v.max(floor, background));
  }

  /** Whether sound has come and gone between the tones in several spans, which a click in a vowel does not do. */
  private hasForeground(v: Vectors, spanCount: number, isTone: Vector, floor: Vector, tonePower: number): boolean {
    const isBetween = v.affine(isTone, -1, 1);
    const threshold = 2 * v.dot(isBetween, floor) + FOREGROUND_SHARE * tonePower;
    let loudSpans = 0;
    for (let span = 0; span < spanCount; span++) {
      if (v.dot(isBetween, v.load(this.means[span])) > threshold) loudSpans++;
    }
    return loudSpans > 2;
  }
}

function smooth(v: Vectors, x: Vector, taps: Float32Array): Vector {
  return v.convolve(v.extend(x, taps.length >> 1), v.load(taps));
}

/** Cuts off the peaks that are at most 2 × reach bins wide and keeps the slopes (a morphological opening). */
function valleys(v: Vectors, x: Vector, reach: number): Vector {
  return slide(v, slide(v, v.extend(x, 2 * reach), 2 * reach + 1, v.min), 2 * reach + 1, v.max);
}

/** The extreme of every run of `width` elements, from runs that double in length. */
function slide(v: Vectors, x: Vector, width: number, extreme: (x: Vector, y: Vector) => Vector): Vector {
  let runs = x;
  for (let covered = 1; covered < width; covered *= 2) {
    const shift = Math.min(covered, width - covered);
    runs = extreme(v.slice(runs, shift, v.length(runs) - shift), runs);
  }
  return runs;
}
