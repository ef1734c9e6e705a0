import { allocateChannels } from '../dsp/audio.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';

/** Follows the noise power in each bin of a stream of periodograms. */
export interface NoiseTracker {
  /**
   * Takes the next frame, which may be all zeros, and returns a positive power for each bin. The result may be reused.
   * @param f0 The frame's pitch in hertz, 0 when unvoiced, or undefined when unknown.
   */
  track(power: Float32Array, f0?: number): Float32Array;
  reset(): void;
}

/** A frame with less total power is digital silence. It is far below any recording, and far above denormals. */
const SILENT_POWER = 1e-24;
/** Ratios of powers are held below this, so that their squares fit single precision. */
export const MAX_RATIO = 1e15;

/** The rounding noise of a single-precision transform, against its mean power. */
const ROUNDING_NOISE = 1e-14;
const FIRST_GUESS_REACH_HZ = 150;

/** False for digital silence, and for a frame that is not finite, which would spoil every recursion for good. */
export function hasSound(v: Vectors, power: Vector): boolean {
  const total = v.sum(power);
  return total >= SILENT_POWER && total < Number.POSITIVE_INFINITY;
}

/** A periodogram without exact zeros, whatever its level. */
export function withoutZeros(v: Vectors, power: Vector): Vector {
  return v.affine(power, 1, (ROUNDING_NOISE * v.sum(power)) / v.length(power) + TINY);
}

/**
 * The base of trackers that learn from whole frames of sound only. A frame that overlaps a silent one, or the start, is
 * partly silent and would drag the estimate down. Since a mute shows only when it fills a frame, learning runs one frame
 * length late.
 */
export abstract class LearningNoiseTracker implements NoiseTracker {
  protected readonly noise: Float32Array;
  /** The frames that the newest one overlaps or touches. */
  private readonly waiting: Float32Array[];
  private readonly taps: Float32Array;
  private framesSinceSilence = 0;
  private started = false;

  constructor({ binCount, binHz, window, hop }: StftLayout) {
    this.noise = new Float32Array(binCount).fill(TINY);
    this.waiting = allocateChannels(Math.ceil(window.length / hop), binCount);
    this.taps = smoothingTaps(Math.round(FIRST_GUESS_REACH_HZ / binHz));
  }

  track(power: Float32Array): Float32Array {
    const v = vectors();
    const newest = v.load(power);
    if (!hasSound(v, newest)) {
      this.framesSinceSilence = 0;
      return this.noise;
    }
    const slot = this.waiting[this.framesSinceSilence % this.waiting.length];
    if (++this.framesSinceSilence > 2 * this.waiting.length) {
      if (!this.started) this.start();
      this.started = true;
      this.learn(v, withoutZeros(v, v.load(slot)));
    } else if (!this.started) {
      // One periodogram has deep dips, which a minimum would hold on to.
      v.store(this.noise, v.smooth(withoutZeros(v, newest), v.load(this.taps)));
    }
    slot.set(power);
    return this.noise;
  }

  reset(): void {
    this.noise.fill(TINY);
    this.framesSinceSilence = 0;
    this.started = false;
  }

  /** Sets all state from the first guess in `noise`, without the kernels. */
  protected abstract start(): void;

  /** Updates `noise` from a periodogram. */
  protected abstract learn(v: Vectors, power: Vector): void;
}
