import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Destination, writeText } from '../src/node/output.ts';

/** The file that `-o` names; standard output when it is left out or is `-`. */
export function destinationOf(path?: string): Destination {
  if (path !== undefined && path !== '-' && path !== '/dev/stdout') return path;
  // The write that fails reports the fault. Unheard, the event would end the process first.
  return process.stdout.on('error', () => {});
}

/** Prints a result, or saves it whole if a path is given. */
export function writeResult(text: string, path?: string): Promise<void> {
  return writeText(destinationOf(path), text);
}

/** Refuses, before any work, an output that is one of the inputs under any name, or that is named twice. */
export function protectInputs(inputs: readonly (string | undefined)[], outputs: readonly (string | undefined)[]): void {
  const taken = new Map(inputs.map((path) => [identity(path, 0), 'is an input, and would be overwritten']));
  for (const path of outputs) {
    const key = identity(path, 1);
    if (key === undefined) continue;
    if (taken.has(key)) throw new Error(`${path} ${taken.get(key)}; choose another name for the output.`);
    taken.set(key, 'would be written twice');
  }
}

/** The same for every name of one file, links included. `-` is whatever file the shell has put on the descriptor. */
function identity(path: string | undefined, descriptor: number): string | undefined {
  if (path === undefined) return undefined;
  try {
    const stats = statSync(path === '-' ? `/dev/fd/${descriptor}` : path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return path === '-' ? undefined : resolve(path);
  }
}
