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
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { aboutFile } from './errors.ts';
import { pathFromBytes, systemPath } from './system-path.ts';

/** A file's path, or a stream such as `process.stdout`. */
export type Destination = string | Writable;

/** A file that other processes may be making too. */
export interface SharedFile {
  path: string;
  /** Called when the file is whole. `rename` gives it its name; if this throws instead, it is discarded. */
  publish(rename: () => void): Promise<void>;
}

/** All that can be written to. */
export type Target = Destination | SharedFile;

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
  target: Target,
  produce: (output: Output) => Promise<Result>,
): Promise<Result> {
  if (typeof target === 'string') return withFile({ path: target, publish: async (rename) => rename() }, produce);
  return 'publish' in target ? withFile(target, produce) : produce(streamOutput(target));
}

/** Undefined for a stream. */
export function pathOf(target: Target): string | undefined {
  return typeof target === 'string' ? target : 'publish' in target ? target.path : undefined;
}

async function withFile<Result>(target: SharedFile, produce: (output: Output) => Promise<Result>): Promise<Result> {
  const attempt = <Value>(work: () => Value | Promise<Value>) => aboutFile(target.path, work);
  const named = systemPath(target.path);
  const existing = await attempt(() => statSync(named, { throwIfNoEntry: false }));

  // A device or a named pipe is written to, never replaced. It may take any time to answer.
  if (existing && !existing.isFile()) {
    await using device = await attempt(() => open(named, 'w'));
    return await produce({ write: (bytes) => attempt(() => device.writeFile(bytes)) });
  }
  // Renaming would replace even a file that the user has protected.
  if (existing) await attempt(() => accessSync(named, constants.W_OK));
  const path = await attempt(() => pastLinks(target.path));
  const partial = systemPath(join(dirname(path), partialPrefix(path) + Math.random().toString(36).slice(2, 8)));
  await attempt(() => mkdirSync(systemPath(dirname(path)), { recursive: true }));
  unfinished.add(path);
  try {
    const file = await attempt(() => openSync(partial, 'w', existing?.mode));
    const write = (bytes: Uint8Array, position?: number) => attempt(() => writeNow(file, bytes, position));
    const result = await produce({ write, overwrite: write }).finally(() => attempt(() => closeSync(file)));
    await attempt(() => target.publish(() => renameSync(partial, systemPath(path))));
    return result;
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  } finally {
    unfinished.delete(path);
  }
}

/** Writes text as UTF-8. A file appears whole or not at all. */
export function writeText(target: Target, text: string): Promise<void> {
  return withOutput(target, (output) => output.write(Buffer.from(text)));
}

/** For a process that is about to be ended: removes what it has written towards these files, by default this thread's. */
export function discardUnfinished(paths: Iterable<string> = unfinished): void {
  for (const path of paths) {
    try {
      for (const name of readdirSync(systemPath(dirname(path)), 'buffer').map(pathFromBytes)) {
        if (name.startsWith(partialPrefix(path))) rmSync(systemPath(join(dirname(path), name)));
      }
    } catch {
      // The folder was not made yet, or the file has just been finished.
    }
  }
}

/** A link is written through, even to a file that is yet to be made. */
function pastLinks(path: string): string {
  if (!lstatSync(systemPath(path), { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const folder = pathFromBytes(realpathSync.native(systemPath(dirname(path)), 'buffer'));
  return pastLinks(resolve(folder, pathFromBytes(readlinkSync(systemPath(path), 'buffer'))));
}

/** Containers that share a folder often have the same process number, so the host is part of the name. */
function partialPrefix(path: string): string {
  const name = basename(path).slice(0, 48).toWellFormed();
  return `.${name}.partial-${hostname().slice(0, 16)}-${process.pid}-`;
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
