import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { isOwnAudio, kindOf, SIGNATURE_BYTES } from '../src/formats/signatures.ts';
import { aboutFileNow } from '../src/node/errors.ts';
import { type Destination, writeText } from '../src/node/output.ts';
import { systemPath } from '../src/node/system-path.ts';
import { AUDIO_FILE, RAW_FILE } from './folders.ts';

type Paths = readonly (string | undefined)[];

let isForced = false;

/** Gives `--force` to every command that has `-o`, so that none of them has to pass it on. */
export function addForceFlag(program: Command): void {
  for (const command of program.commands.filter(({ options }) => options.some(({ long }) => long === '--output'))) {
    command.option('--force', 'let an output replace a recording that Rahmonic did not write');
    command.on('option:force', () => {
      isForced = true;
    });
  }
}

/** The file that `-o` names; standard output when it is left out or is `-`. */
export function destinationOf(path?: string): Destination {
  if (isFileName(path)) {
    protectRecording(path);
    return path;
  }
  // The write that fails reports the fault. Unheard, the event would end the process first.
  return process.stdout.on('error', () => {});
}

/** Prints a result, or saves it whole if a path is given. */
export function writeResult(text: string, path?: string): Promise<void> {
  return writeText(destinationOf(path), text);
}

/** Refuses, before any work, an output that is an input, is named twice, or is a user's recording. */
export function protectInputs(inputs: Paths, outputs: Paths): void {
  checkDistinct(inputs, outputs);
  outputs.filter(isFileName).forEach(protectRecording);
}

/** Refuses an output that is one of the inputs under any name, or that is named twice. */
export function checkDistinct(inputs: Paths, outputs: Paths): void {
  const taken = new Map(inputs.map((path) => [identity(path, 0), 'is an input, and would be overwritten']));
  for (const path of outputs) {
    const key = identity(path, 1);
    if (key === undefined) continue;
    if (taken.has(key)) throw new Error(`${path} ${taken.get(key)}; choose another name for the output.`);
    taken.set(key, 'would be written twice');
  }
}

/** For commands whose result is text: `-o *.wav` is a slip, even where the first of those is Rahmonic's own. */
export function checkTextName(path = ''): void {
  if (AUDIO_FILE.test(path)) throw new Error(`${path} is the name of a recording; choose another for the result.`);
}

function isFileName(path?: string): path is string {
  return path !== undefined && path !== '-' && path !== '/dev/stdout';
}

/** A result can be made again, and a recording cannot. One whose header is damaged is known by its name. */
function protectRecording(path: string): void {
  const start = isForced ? undefined : aboutFileNow(path, () => firstBytes(path));
  if (!start?.length || isOwnAudio(start) || !(kindOf(start) || AUDIO_FILE.test(path) || RAW_FILE.test(path))) return;
  throw new Error(`${path} is a recording without Rahmonic's mark; choose another name, or replace it with --force.`);
}

function firstBytes(path: string): Uint8Array | undefined {
  if (!statSync(systemPath(path), { throwIfNoEntry: false })?.isFile()) return undefined;
  const file = openSync(systemPath(path), 'r');
  try {
    const bytes = new Uint8Array(SIGNATURE_BYTES);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** The same for every name of one file, links included. `-` is whatever file the shell has put on the descriptor. */
function identity(path: string | undefined, descriptor: number): string | undefined {
  if (path === undefined) return undefined;
  try {
    const stats = statSync(path === '-' ? `/dev/fd/${descriptor}` : systemPath(path), { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return path === '-' ? undefined : resolve(path);
  }
}
