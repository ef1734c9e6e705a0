import type { Kernels, Vector } from './kernels.ts';

/** The ways between typed arrays and the arena. */
export interface Transfers {
  load(values: Float32Array): Vector;
  /** Writes values into `target` from `start` on. */
  loadInto(target: Vector, start: number, values: Float32Array): void;
  /** Copies the first `target.length` elements of x. */
  store(target: Float32Array, x: Vector): void;
  /** The first `length` elements of x in place, until the next vector is made. */
  view(x: Vector, length: number): Float32Array;
  at(x: Vector, index: number): number;
  loadBytes(bytes: Uint8Array): Vector;
  storeBytes(target: Uint8Array, x: Vector): void;
}

const CACHED_VIEWS = 4096;

export function transfers({ allocate }: Kernels, memory: WebAssembly.Memory): Transfers {
  let floats = new Float32Array(0);
  // Steps repeat their addresses, so keeping the views makes storing free of allocation.
  const views = new Array<Float32Array>(CACHED_VIEWS).fill(floats);
  const addresses = new Int32Array(CACHED_VIEWS);

  /** Growing the memory empties every view of it. */
  function heap(): Float32Array {
    if (floats.length === 0) floats = new Float32Array(memory.buffer);
    return floats;
  }

  function view(x: Vector, length: number): Float32Array {
    const slot = ((x >>> 4) + 61 * length) % CACHED_VIEWS;
    if (addresses[slot] !== x || views[slot].length !== length) {
      addresses[slot] = x;
      views[slot] = heap().subarray(x >>> 2, (x >>> 2) + length);
    }
    return views[slot];
  }

  return {
    load(values) {
      const x = allocate(values.length);
      heap().set(values, x >>> 2);
      return x;
    },
    loadInto: (target, start, values) => heap().set(values, (target >>> 2) + start),
    store: (target, x) => target.set(view(x, target.length)),
    view,
    at: (x, index) => heap()[(x >>> 2) + index],
    loadBytes(bytes) {
      const x = allocate(Math.ceil(bytes.length / 4));
      new Uint8Array(memory.buffer).set(bytes, x);
      return x;
    },
    storeBytes: (target, x) => target.set(new Uint8Array(memory.buffer, x, target.length)),
  };
}
