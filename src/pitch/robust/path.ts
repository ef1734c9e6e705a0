import type { Vector, Vectors } from '../../kernels/vectors.js';
import { T } from './tune.js';

/** A weight for each pitch while voiced, and for each pitch at which the voice rests while unvoiced. */
export interface States {
  voiced: Vector;
  unvoiced: Vector;
}

/** Symmetric taps that sum to 1 and fall off exponentially, by e in every `scale` steps. */
function spread(reach: number, scale: number): Float32Array {
  const taps = new Float32Array(2 * reach + 1).map((_, index) =>
    Math.exp(-(Math.abs((index - reach) / scale) ** T('shape', 1))),
  );
  const total = taps.reduce((sum, tap) => sum + tap);
  return taps.map((tap) => tap / total);
}

/**
 * A hidden Markov model of the voice. Its unvoiced states remember the pitch, so a syllable is expected to begin near
 * where the last one ended. Both passes sum over paths, which gives probabilities and runs on the vector kernels.
 */
export class VoiceModel {
  private readonly glide = spread(T('gr', 6), T('gs', 0.9));
  private readonly drift = spread(T('dr', 4), T('ds', 1.2));
  private readonly SWITCH = T('sw', 0.03);
  private readonly JUMP = T('jump', 1e-4);
  private readonly FORGET = T('forget', 3e-3);

  constructor(private readonly count: number) {}

  /** No knowledge: what stands before the first frame and after the last. */
  flat(v: Vectors, out: States): void {
    out.voiced = out.unvoiced = v.fill(this.count, 0.5 / this.count);
  }

  /** Carries the states on to the next frame, whose voiced states have the given `likelihood` against the unvoiced. */
  forward(v: Vectors, states: States, likelihood: Vector): void {
    this.switchVoicing(v, states);
    this.move(v, states);
    states.voiced = v.mul(states.voiced, likelihood);
  }

  /** Carries the states back to the frame before the one that has this `likelihood`. */
  backward(v: Vectors, states: States, likelihood: Vector): void {
    states.voiced = v.mul(states.voiced, likelihood);
    this.move(v, states);
    this.switchVoicing(v, states);
  }

  private switchVoicing(v: Vectors, states: States): void {
    const { voiced, unvoiced } = states;
    const { SWITCH } = this;
    states.voiced = v.mix(voiced, 1 - SWITCH, unvoiced, SWITCH);
    states.unvoiced = v.mix(voiced, SWITCH, unvoiced, 1 - SWITCH);
  }

  /** Also scales the states to sum to about 1. */
  private move(v: Vectors, states: States): void {
    const voicedSum = v.sum(states.voiced);
    const unvoicedSum = v.sum(states.unvoiced);
    const scale = 1 / (voicedSum + unvoicedSum);
    states.voiced = v.affine(
      this.blur(v, states.voiced, this.glide),
      scale,
      (this.JUMP * scale * voicedSum) / this.count,
    );
    states.unvoiced = v.affine(
      this.blur(v, states.unvoiced, this.drift),
      scale,
      (this.FORGET * scale * unvoicedSum) / this.count,
    );
  }

  private blur(v: Vectors, x: Vector, taps: Float32Array): Vector {
    return v.convolve(v.extend(x, taps.length >> 1), v.load(taps));
  }
}
