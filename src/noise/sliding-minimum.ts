import { allocateChannels } from '../dsp/audio.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';

export const SUB_WINDOW_COUNT = 8;

/** Above every power, yet finite, so that a mask can zero it. */
const UNSEEN = 1e36;

/** The search for each bin's minimum over a window, a sub-window at a time (Martin 2001, figure 7). */
export class SlidingMinimum {
  private readonly subWindowFrames: number;
  private readonly pastMinima: Float32Array[];
  /** The running sub-window's minimum, corrected for the whole window and for a sub-window. */
  private readonly minimum: Float32Array;
  private readonly localMinimum: Float32Array;
  /** 1 where the minimum fell inside the running sub-window, and not at its edge. */
  private readonly fellInside: Float32Array;
  private readonly windowMinimum: Float32Array;
  private frame = 0;

  constructor(binCount: number, subWindowFrames: number) {
    this.subWindowFrames = subWindowFrames;
    this.pastMinima = allocateChannels(SUB_WINDOW_COUNT, binCount);
    [this.minimum, this.localMinimum, this.fellInside, this.windowMinimum] = allocateChannels(4, binCount);
  }

  start(guess: Float32Array): void {
    for (const minima of [...this.pastMinima, this.minimum, this.localMinimum]) minima.fill(UNSEEN);
    this.fellInside.fill(0);
    this.windowMinimum.set(guess);
    this.frame = 0;
  }

  /**
   * Takes a frame's smoothed power, corrected for the bias of a minimum over the window and over a sub-window, and
   * updates `noise`. A local minimum up to `maxRise` times the window's replaces it, to follow rising noise sooner.
   */
  update(v: Vectors, forWindow: Vector, forSubWindow: Vector, maxRise: number, noise: Float32Array): void {
    const previous = v.load(this.minimum);
    const fell = v.greater(previous, forWindow);
    const minimum = v.min(previous, forWindow);
    const localMinimum = select(v, fell, forSubWindow, v.load(this.localMinimum));
    const place = this.frame % this.subWindowFrames;
    if (place === this.subWindowFrames - 1) {
      this.endSubWindow(v, minimum, localMinimum, v.greater(v.load(this.fellInside), fell), maxRise);
    } else {
      v.store(this.minimum, minimum);
      v.store(this.localMinimum, localMinimum);
      if (place > 0) {
        v.store(this.fellInside, v.max(v.load(this.fellInside), fell));
        v.store(noise, v.min(v.load(this.windowMinimum), localMinimum));
        this.windowMinimum.set(noise);
      }
    }
    this.frame++;
  }

  private endSubWindow(v: Vectors, minimum: Vector, localMinimum: Vector, isLocal: Vector, maxRise: number): void {
    v.store(this.pastMinima[Math.floor(this.frame / this.subWindowFrames) % SUB_WINDOW_COUNT], minimum);
    let lowest = minimum;
    for (const past of this.pastMinima) lowest = v.min(lowest, v.load(past));
    const isNear = v.mul(v.greater(localMinimum, lowest), v.greater(v.affine(lowest, maxRise, 0), localMinimum));
    const rises = v.mul(isLocal, isNear);
    const stays = v.affine(rises, -1, 1);
    const risen = v.mul(rises, localMinimum);
    for (const past of this.pastMinima) v.store(past, v.add(risen, v.mul(stays, v.load(past))));
    v.store(this.windowMinimum, v.add(risen, v.mul(stays, lowest)));
    this.fellInside.fill(0);
    this.minimum.fill(UNSEEN);
  }
}

function select(v: Vectors, mask: Vector, whereSet: Vector, elsewhere: Vector): Vector {
  return v.add(v.mul(mask, whereSet), v.mul(v.affine(mask, -1, 1), elsewhere));
}
