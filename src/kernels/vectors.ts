import { kernelBinary } from './binary.generated.js';
import type { Kernels, Vector } from './kernels.js';

export type { Vector };

/** The kernels, with the ways into and out of their arena. */
export interface Vectors extends Kernels {
  load(values: Float32Array): Vector;
  /** Writes values into `target` from `start` on. */
  loadInto(target: Vector, start: number, values: Float32Array): void;
  /** Copies the first `target.length` elements of x. */
  store(target: Float32Array, x: Vector): void;
  at(x: Vector, index: number): number;
  loadBytes(bytes: Uint8Array): Vector;
  storeBytes(target: Uint8Array, x: Vector): void;
}

interface Module extends Kernels {
  memory: WebAssembly.Memory;
  clear(): void;
}

/** Added to a power so that digital silence can be divided by, and so that recursions stay clear of denormals. */
export const TINY = 1e-30;

const MAX_CACHED_VIEWS = 4096;

let arena: (Vectors & Module) | undefined;

/**
 * Empties the arena and returns the kernels. A stage calls this once a step, loads its state, computes and stores.
 * Helpers that work within a step take the kernels as a parameter, because calling this would end the caller's vectors.
 */
export function vectors(): Vectors {
  arena ??= withTransfers(instantiate());
  arena.clear();
  return arena;
}

function instantiate(): Module {
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(kernelBinary())).exports as unknown as Module;
  } catch (cause) {
    throw new Error(
      "Rahmonic needs WebAssembly with SIMD; under a content security policy, allow 'wasm-unsafe-eval' in script-src.",
      { cause },
    );
  }
}

function withTransfers(module: Module): Vectors & Module {
  let floats = new Float32Array(0);
  // Steps repeat their addresses, so keeping the views makes storing free of allocation.
  const views = new Map<number, Float32Array>();

  /** Growing the memory empties every view of it. */
  function heap(): Float32Array {
    if (floats.length === 0) floats = new Float32Array(module.memory.buffer);
    return floats;
  }

  function view(x: Vector, length: number): Float32Array {
    const key = (x + length * 40503) & 0x3fffffff;
    const known = views.get(key);
    if (known?.length === length) return known;
    if (views.size >= MAX_CACHED_VIEWS) views.clear();
    const made = heap().subarray(x >>> 2, (x >>> 2) + length);
    views.set(key, made);
    return made;
  }

  return {
    ...module,
    load(values) {
      const x = module.allocate(values.length);
      heap().set(values, x >>> 2);
      return x;
    },
    loadInto: (target, start, values) => heap().set(values, (target >>> 2) + start),
    store: (target, x) => target.set(view(x, target.length)),
    at: (x, index) => heap()[(x >>> 2) + index],
    loadBytes(bytes) {
      const x = module.allocate(Math.ceil(bytes.length / 4));
      new Uint8Array(module.memory.buffer).set(bytes, x);
      return x;
    },
    storeBytes: (target, x) => target.set(new Uint8Array(module.memory.buffer, x, target.length)),
  };
}
