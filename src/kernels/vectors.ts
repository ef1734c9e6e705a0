import { kernelBinary } from './binary.generated.ts';
import { type Keeper, keeper } from './kept.ts';
import type { Kernels, Vector } from './kernels.ts';
import { type Transfers, transfers } from './transfers.ts';

export { Kept } from './kept.ts';
export type { Vector };

/** The kernels, with the ways into and out of their arena. */
export interface Vectors extends Kernels, Transfers, Keeper {}

/** Added to a power so that digital silence can be divided by, and so that recursions stay clear of denormals. */
export const TINY = 1e-30;

let arena: Vectors | undefined;

/**
 * Ends the last step's vectors and returns the kernels. A stage calls this once a step, computes, and stores or keeps.
 * Helpers that work within a step take the kernels as a parameter, because calling this would end the caller's vectors.
 */
export function vectors(): Vectors {
  arena ??= open();
  arena.clear();
  return arena;
}

function open(): Vectors {
  const kernels = instantiate();
  const ways = transfers(kernels, kernels.memory);
  return { ...kernels, ...ways, ...keeper(kernels, ways) };
}

function instantiate(): Kernels & { memory: WebAssembly.Memory } {
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(kernelBinary())).exports as never;
  } catch (cause) {
    throw new Error(
      "Rahmonic needs WebAssembly with SIMD; under a content security policy, allow 'wasm-unsafe-eval' in script-src.",
      { cause },
    );
  }
}
