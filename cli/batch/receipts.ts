import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import manifest from '../../package.json' with { type: 'json' };
import { type SharedFile, writeText } from '../../src/node/output.ts';
import { systemPath } from '../../src/node/system-path.ts';
import type { PlannedFile } from './plan.ts';

/** What a result was made from. Each has its own, so that shards on many machines do not wait for one another. */
interface Receipt {
  /** The recording's path from the output folder. */
  input: string;
  inputState?: string;
  recipe: string;
  /** Missing while the result takes its name. */
  resultState?: string;
}

/** A lock is held for a few writes. One that outlasts these tries was left by a process that died. */
const [LOCK_TRIES, LOCK_RETRY_MILLISECONDS] = [200, 25];

/**
 * Makes a file's result, unless it was already made from the same recording with the same settings and release.
 * Returns whether it did. It never replaces another recording's result, or a file that the user wrote or corrected.
 */
export async function makeUnlessDone(
  { input, result }: PlannedFile,
  folder: string,
  { settings, companions }: { settings: object; companions: string[] },
  make: (target: SharedFile) => Promise<void>,
): Promise<boolean> {
  const path = join(folder, result);
  const receiptPath = join(folder, '.rahmonic', `${result}.json`);
  const receipt: Receipt = {
    input: relative(folder, input),
    inputState: [input, ...companions].map(stateOf).join(),
    recipe: JSON.stringify([manifest.version, settings]),
  };
  const refuse = (cause: string) => new Error(`${path} ${cause}; remove it, or choose another output folder.`);

  /** Throws if what lies there is neither this result nor an older one of the same recording. */
  function isDone(): boolean {
    if (!existsSync(systemPath(path))) return false;
    const last = readReceipt(receiptPath);
    if (!last) throw refuse('is there already, and no batch wrote it');
    const isSameInput = last.inputState === receipt.inputState;
    // A recording that is gone has been moved only if this one has its size and date. Else its card has been taken out.
    if (last.input !== receipt.input && (!isSameInput || existsSync(systemPath(resolve(folder, last.input))))) {
      throw refuse(`is the result of ${join(folder, last.input)}`);
    }
    if (last.resultState && isSameInput && last.recipe === receipt.recipe) return true;
    if (last.resultState && last.resultState !== stateOf(path)) throw refuse('has been changed since it was written');
    return false;
  }

  if (isDone()) return false;
  const stateBefore = stateOf(path);
  async function publish(rename: () => void): Promise<void> {
    using _lock = await lock(`${receiptPath}.lock`);
    if (isDone()) throw new AlreadyDone();
    if (stateOf(path) !== stateBefore) throw refuse('has just been written by another batch, with other settings');
    await writeText(receiptPath, JSON.stringify(receipt));
    rename();
    await writeText(receiptPath, JSON.stringify({ ...receipt, resultState: stateOf(path) }));
  }
  try {
    await make({ path, publish });
    return true;
  } catch (error) {
    if ((error as Error).cause instanceof AlreadyDone) return false;
    throw error;
  }
}

/** Another batch has made the very same result meanwhile. */
class AlreadyDone extends Error {}

async function lock(path: string): Promise<Disposable> {
  mkdirSync(systemPath(dirname(path)), { recursive: true });
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    try {
      writeFileSync(systemPath(path), '', { flag: 'wx' });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      await setTimeout(LOCK_RETRY_MILLISECONDS);
    }
  }
  return { [Symbol.dispose]: () => rmSync(systemPath(path), { force: true }) };
}

function stateOf(path: string): string | undefined {
  const stats = statSync(systemPath(path), { throwIfNoEntry: false });
  return stats && `${stats.size} bytes at ${stats.mtimeMs}`;
}

function readReceipt(path: string): Receipt | undefined {
  try {
    return JSON.parse(readFileSync(systemPath(path), 'utf8'));
  } catch {
    return undefined;
  }
}
