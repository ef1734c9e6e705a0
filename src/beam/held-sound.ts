import { scale } from '../dsp/audio.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { sumRows } from '../linalg/matrix.ts';

export const HELD_SOUND_SETTINGS = {
  /** Frames this far apart barely overlap. */
  lagSeconds: 0.048,
  /** The squared relative change of a bin is 1/3 for any noise. It counts as steady from here down to 0. */
  steadyChange: 0.2,
  /** Steady tones are taken for the talker as they grow from this share of all sound to twice as much. */
  leastShare: 0.3,
};

/**
 * Finds a vowel or a note that never pauses. Nothing tells it from noise over time, so it gets into the noise covariance,
 * and the beam would null it. Unlike noise, though, its power in a bin does not flicker.
 */
export class HeldSound {
  private readonly width: number;
  private readonly change: Float32Array;
  private readonly power: Float32Array;

  constructor({ width }: StftLayout) {
    this.width = width;
    this.change = new Float32Array(width);
    this.power = new Float32Array(width);
  }

  /** Takes rows of one microphone's power, `hopSeconds` apart. */
  learn(v: Vectors, power: Vector, hopSeconds: number, forgetting: number): void {
    const { width } = this;
    const lag = width * Math.round(HELD_SOUND_SETTINGS.lagSeconds / hopSeconds);
    const [earlier, later] = [0, lag].map((start) => v.slice(power, start, v.length(power) - lag));
    const total = v.add(earlier, later);
    const difference = v.sub(earlier, later);
    // Scaled by the total, so that no fourth power of a sample is formed.
    const change = v.mul(difference, v.div(difference, v.affine(total, 1, TINY)));
    v.store(this.change, v.mix(v.load(this.change), forgetting, sumRows(v, change, width), 1));
    v.store(this.power, v.mix(v.load(this.power), forgetting, sumRows(v, total, width), 1));
  }

  forget(forgetting: number): void {
    scale([this.change, this.power], forgetting);
  }

  /** From 0 to 1 in each bin: how surely it holds such a sound. */
  presence(v: Vectors): Vector {
    const { steadyChange, leastShare } = HELD_SOUND_SETTINGS;
    const power = v.affine(v.load(this.power), 1, TINY);
    const steady = v.clamp(v.affine(v.div(v.load(this.change), power), -1 / steadyChange, 1), 0, 1);
    const share = v.dot(steady, power) / v.sum(power);
    return v.affine(steady, Math.min(1, Math.max(0, share / leastShare - 1)), 0);
  }
}
