import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

/** Even noise counts a little, so that a talker whom the beam misses can still be found. */
const LEAST_PRESENCE = 0.01;
/** The SNR at which a bin counts half. */
const HALF_PRESENCE_SNR = 3;
/** The past against which an onset stands out. */
const ONSET_SECONDS = 0.03;

/**
 * How much each bin of each frame tells about where the talker is. It must stand above the noise, and it should be
 * an onset, where the direct sound has come and its echoes have not.
 */
export class SpeechWeights {
  private readonly recent: Float32Array;
  private readonly kept: number;

  constructor(width: number, frameSeconds: number) {
    this.recent = new Float32Array(width);
    this.kept = smoothingFactor(ONSET_SECONDS, frameSeconds);
  }

  /** From rows of the beam's power and SNR, one for each frame. */
  next(v: Vectors, power: Vector, snr: Vector): Vector {
    const excess = v.clamp(v.affine(snr, 1, -1), 0, Number.POSITIVE_INFINITY);
    const presence = v.div(excess, v.affine(excess, 1, HALF_PRESENCE_SNR));
    const novelty = this.novelty(v, power);
    return v.affine(v.mul(v.mul(presence, novelty), v.mul(novelty, novelty)), 1, LEAST_PRESENCE);
  }

  /** Near 1 at an onset, 1/2 in a steady sound, and near 0 in a decay. */
  private novelty(v: Vectors, power: Vector): Vector {
    const width = this.recent.length;
    const past = v.allocate(v.length(power));
    let recent = v.load(this.recent);
    for (let start = 0; start < v.length(power); start += width) {
      v.place(past, start, recent);
      recent = v.mix(recent, this.kept, v.slice(power, start, width), 1 - this.kept);
    }
    v.store(this.recent, v.affine(recent, 1, TINY));
    return v.affine(v.div(power, v.affine(v.add(power, past), 1, TINY)), 1, 1e-3);
  }
}
