import type { Kernels, Vector } from './kernels.ts';
import type { Transfers } from './transfers.ts';

/**
 * Floats that a stage keeps to itself from step to step, such as taps or a running average. While they are in use they
 * stay at the foot of the arena, so that a step need not copy them. Its fields are for this file alone.
 */
export class Kept {
  /** 0 while the floats are in `values`. */
  address = 0 as Vector;
  wasMovedOut = false;
  readonly values: Float32Array;

  /** A copy of some values, or so many zeros. */
  constructor(source: ArrayLike<number> | number) {
    this.values = new Float32Array(source as number);
  }

  get length(): number {
    return this.values.length;
  }

  fill(value: number): void {
    this.address = 0 as Vector;
    this.values.fill(value);
  }
}

/** The ways to what is kept. */
export interface Keeper {
  /** The kept floats themselves: not to be written to or released, and not to be read after their next `keep`. */
  recall(kept: Kept): Vector;
  /** Replaces the kept floats with the first of x, which must have as many. */
  keep(kept: Kept, x: Vector): void;
  /** Ends every vector of the last step. */
  clear(): void;
}

/**
 * Nobody says when a stage is no longer used. So once the room is full all move out, and those still in use come back.
 * Each of these brings room for two of its size, so that many streams at once do not move in and out for ever.
 */
const LEAST_ROOM_BYTES = 2 ** 23;

export function keeper({ allocate, place, release }: Kernels, { load, store }: Transfers): Keeper {
  const residents: Kept[] = [];
  const arrivals: Kept[] = [];
  const foot = allocate(0);
  let scratch = foot;
  let roomBytes = LEAST_ROOM_BYTES;

  function borrow(kept: Kept): Vector {
    arrivals.push(kept);
    return load(kept.values);
  }

  function moveOut(): void {
    for (const kept of residents.splice(0)) {
      if (kept.address) store(kept.values, kept.address);
      kept.address = 0 as Vector;
      kept.wasMovedOut = true;
    }
    release(foot);
    roomBytes = LEAST_ROOM_BYTES;
  }

  function moveIn(): void {
    if (scratch - foot > roomBytes) moveOut();
    for (const kept of arrivals.splice(0)) {
      kept.address ||= load(kept.values);
      residents.push(kept);
      if (kept.wasMovedOut) roomBytes += 2 * kept.values.byteLength;
      kept.wasMovedOut = false;
    }
    scratch = allocate(0);
  }

  return {
    recall: (kept) => kept.address || borrow(kept),
    keep: (kept, x) => (kept.address ? place(kept.address, 0, x) : store(kept.values, x)),
    clear() {
      release(scratch);
      if (arrivals.length > 0) moveIn();
    },
  };
}
