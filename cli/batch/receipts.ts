import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { writeText } from '../../src/node/output.ts';
import type { PlannedFile } from './plan.ts';

/** What a result was made from. Each has its own, so that shards on many machines need no lock. */
interface Receipt {
  /** The recording's path from the output folder. */
  input: string;
  inputState?: string;
  recipe: string;
  /** Missing while the result is being made. */
  resultState?: string;
}

/**
 * Makes a file's result, unless it was already made from the same recording with the same settings and release.
 * Returns whether it did. It never replaces another recording's result, or a file that the user wrote or corrected.
 */
export async function makeUnlessDone(
  file: PlannedFile,
  folder: string,
  settings: object,
  make: (path: string) => Promise<void>,
): Promise<boolean> {
  const path = join(folder, file.result);
  const receiptPath = join(folder, '.rahmonic', `${file.result}.json`);
  const receipt: Receipt = {
    input: relative(folder, file.input),
    inputState: stateOf(file.input),
    recipe: JSON.stringify([manifest.version, settings]),
  };
  if (existsSync(path)) {
    const last = readReceipt(receiptPath);
    const refuse = (cause: string) => new Error(`${path} ${cause}; remove it, or choose another output folder.`);
    if (!last) throw refuse('is there already, and no batch wrote it');
    if (last.input !== receipt.input && existsSync(resolve(folder, last.input))) {
      throw refuse(`is the result of ${join(folder, last.input)}`);
    }
    if (last.resultState && last.inputState === receipt.inputState && last.recipe === receipt.recipe) return false;
    if (last.resultState && last.resultState !== stateOf(path)) throw refuse('has been changed since it was written');
  } else {
    await writeText(receiptPath, JSON.stringify(receipt));
  }
  await make(path);
  await writeText(receiptPath, JSON.stringify({ ...receipt, resultState: stateOf(path) }));
  return true;
}

function stateOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.size} bytes at ${stats.mtimeMs}`;
}

function readReceipt(path: string): Receipt | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
