import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The names that are taken for recordings. */
export const AUDIO_FILE = /\.(wav|wave|bwf|rf64|flac|aif|aiff|aifc)$/i;

export interface SearchOptions {
  raw?: boolean;
  /** Not searched, so that results are never taken for recordings. */
  outputFolder?: string;
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The paths, with each folder replaced by the recordings in and below it. */
export function findRecordings(paths: readonly string[], options: SearchOptions): string[] {
  const found = paths.flatMap((path) => (isFolder(path) ? recordingsIn(path, options) : path));
  if (found.length > 0) return found;
  throw new Error(`Found no ${options.raw ? 'RAW or PCM' : 'WAV, FLAC or AIFF'} files in ${paths.join(', ')}.`);
}

/** In the same order on every machine, so that shards agree. Hidden files, such as macOS' `._take.wav`, are left out. */
function recordingsIn(folder: string, options: SearchOptions): string[] {
  const isAudio = options.raw ? /\.(raw|pcm)$/i : AUDIO_FILE;
  const visited = new Set(
    [options.outputFolder, folder].filter((path) => path !== undefined && isFolder(path)).map(identity),
  );
  const search = (parent: string): string[] =>
    readdirSync(parent)
      .filter((name) => !name.startsWith('.'))
      .sort(byNameAndNumber)
      .flatMap((name) => {
        const path = join(parent, name);
        if (!isFolder(path)) return isAudio.test(name) ? path : [];
        if (visited.has(identity(path))) return [];
        visited.add(identity(path));
        return search(path);
      });
  return search(folder);
}

function identity(folder = ''): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev}:${ino}`;
}

/** Puts Tr2 before Tr10. */
function byNameAndNumber(a: string, b: string): number {
  const [first, second] = [a, b].map(
    (name) => `${name.replace(/\d+/g, (digits) => digits.padStart(20, '0'))}\0${name}`,
  );
  return first < second ? -1 : 1;
}
