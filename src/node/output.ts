import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { aboutFile } from './errors.ts';

/** A file's path, or a stream such as `process.stdout`. */
export type Destination = string | Writable;

/** Where bytes go. They are the caller's again once the promise settles. */
export interface Output {
  write(bytes: Uint8Array): Promise<void>;
  /** Goes back over what was written. A pipe cannot, and has no such method. */
  overwrite?(bytes: Uint8Array, position: number): Promise<void>;
}

const unfinished = new Set<string>();

/**
 * Lets `produce` write to a destination. A file appears whole or not at all: it grows under a hidden name, and takes
 * its own when `produce` has finished. Missing folders are made.
 */
export async function withOutput<Result>(
  destination: Destination,
  produce: (output: Output) => Promise<Result>,
): Promise<Result> {
  if (typeof destination !== 'string') return produce(streamOutput(destination));
  const attempt = <Value>(work: () => Value | Promise<Value>) => aboutFile(destination, work);
  const existing = await attempt(() => statSync(destination, { throwIfNoEntry: false }));

  // A device or a named pipe is written to, never replaced. It may take any time to answer.
  if (existing && !existing.isFile()) {
    const device = await attempt(() => open(destination, 'w'));
    const write = (bytes: Uint8Array) => attempt(() => device.writeFile(bytes));
    return produce({ write }).finally(() => attempt(() => device.close()));
  }
  // Renaming would replace even a file that the user has protected.
  if (existing) await attempt(() => accessSync(destination, constants.W_OK));
  const path = existing ? realpathSync.native(destination) : await attempt(() => pastLinks(destination));
  const partial = join(dirname(path), partialPrefix(path) + Math.random().toString(36).slice(2, 8));
  await attempt(() => mkdirSync(dirname(path), { recursive: true }));
  unfinished.add(path);
  try {
    const file = await attempt(() => openSync(partial, 'w', existing?.mode));
    const write = (bytes: Uint8Array, position?: number) => attempt(() => writeNow(file, bytes, position));
    const result = await produce({ write, overwrite: write }).finally(() => attempt(() => closeSync(file)));
    await attempt(() => renameSync(partial, path));
    return result;
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  } finally {
    unfinished.delete(path);
  }
}

/** Writes text as UTF-8. A file appears whole or not at all. */
export function writeText(destination: Destination, text: string): Promise<void> {
  return withOutput(destination, (output) => output.write(Buffer.from(text)));
}

/** For a process that is about to be ended: removes what it has written towards these files, by default this thread's. */
export function discardUnfinished(paths: Iterable<string> = unfinished): void {
  for (const path of paths) {
    try {
      const partials = readdirSync(dirname(path)).filter((name) => name.startsWith(partialPrefix(path)));
      for (const name of partials) rmSync(join(dirname(path), name));
    } catch {
      // The folder was not made yet, or the file has just been finished.
    }
  }
}

/** A link to a file that is yet to be made is written through, like any other. */
function pastLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return pastLinks(resolve(realpathSync.native(dirname(path)), readlinkSync(path)));
}

function partialPrefix(path: string): string {
  return `.${basename(path).slice(0, 48)}.partial-${process.pid}-`;
}

/** Waking a thread for each block would cost more than the write itself. */
function writeNow(file: number, bytes: Uint8Array, position?: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(file, bytes, done, bytes.length - done, position === undefined ? null : position + done);
  }
}

function streamOutput(stream: Writable): Output {
  const send = (bytes: Uint8Array) =>
    new Promise<void>((resolve, reject) => {
      // A stream may keep what it is given, so it gets a copy.
      stream.write(Buffer.from(bytes), (error) => (error ? reject(error) : resolve()));
    });
  return { write: async (bytes) => (bytes.length > 0 ? aboutFile('output', () => send(bytes)) : undefined) };
}
