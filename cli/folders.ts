import { readdirSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { aboutFileNow } from '../src/node/errors.ts';
import { pathFromBytes, systemPath } from '../src/node/system-path.ts';
import { warn } from './messages.ts';

const endingIn = (extensions: string) => new RegExp(`\\.(${extensions.trim().replace(/\s+/g, '|')})$`, 'i');
const PLAIN_EXTENSIONS = 'wav wave bwf rf64 flac aif aiff aifc';
const PLAIN_FILE = endingIn(PLAIN_EXTENSIONS);

/** The names that are taken for recordings. */
export const AUDIO_FILE = endingIn(`${PLAIN_EXTENSIONS} m4a m4b mp3 mp2 aac ogg oga opus wma amr caf au w64 wv ape sph
  webm mka mkv mp4 m4v mov 3gp 3ga avi wmv mts m2ts mxf`);
export const RAW_FILE = endingIn('raw pcm');
/** What lies beside recordings, and is no loss to a batch. Any other file that is left out is named. */
const COMPANION_FILE = endingIn(`txt md csv tsv json jsonl xml html? svg pdf docx? xlsx? odt ods rtf jpe?g png heic
  textgrid pitch pitchtier pointprocess eaf pfsx lab rttm srt vtt cha trs log ini db ya?ml praat py r sh`);

export interface SearchOptions {
  raw?: boolean;
  /** The files are one recording's microphones, so a video or a preview beside a recorder's tracks is none of them. */
  join?: boolean;
  /** Not searched, so that results are never taken for recordings. */
  outputFolder?: string;
}

export function isFolder(path: string): boolean {
  try {
    return statSync(systemPath(path)).isDirectory();
  } catch {
    return false;
  }
}

/** The paths, with each folder replaced by the recordings in and below it. It warns of what may be sound and is left out. */
export function findRecordings(paths: readonly string[], options: SearchOptions, onWarning = warn): string[] {
  const leftOut: string[] = [];
  const found = paths.flatMap((path) => {
    if (!isFolder(path)) return path;
    const files = filesIn(path, options.outputFolder);
    const isTracks = options.join && files.some((file) => PLAIN_FILE.test(file));
    const wanted = options.raw ? RAW_FILE : isTracks ? PLAIN_FILE : AUDIO_FILE;
    for (const file of files) if (!wanted.test(file) && !COMPANION_FILE.test(file)) leftOut.push(file);
    return files.filter((file) => wanted.test(file));
  });
  for (const [first, ...others] of Map.groupBy(leftOut, (file) => extname(file).toLowerCase()).values()) {
    const more = others.length > 0 ? ` and ${others.length} more with that ending` : '';
    onWarning(`Left out ${first}${more}; to have such a file read, name it on the command line.`);
  }
  if (found.length > 0) return found;
  throw new Error(`Found no ${options.raw ? 'RAW or PCM files' : 'recordings'} in ${paths.join(', ')}.`);
}

/** In the same order on every machine, so that shards agree. Hidden files, such as macOS' `._take.wav`, are left out. */
function filesIn(folder: string, outputFolder?: string): string[] {
  const visited = new Set([outputFolder, folder].filter((path) => path !== undefined && isFolder(path)).map(identity));
  const search = (parent: string): string[] =>
    aboutFileNow(parent, () => readdirSync(systemPath(parent), 'buffer'))
      .map(pathFromBytes)
      .filter((name) => !name.startsWith('.'))
      .sort(byNameAndNumber)
      .flatMap((name) => {
        const path = join(parent, name);
        if (!isFolder(path)) return path;
        if (visited.has(identity(path))) return [];
        visited.add(identity(path));
        return search(path);
      });
  return search(folder);
}

function identity(folder = ''): string {
  const { dev, ino } = statSync(systemPath(folder), { bigint: true });
  return `${dev}:${ino}`;
}

/** Puts Tr2 before Tr10. */
function byNameAndNumber(a: string, b: string): number {
  const [first, second] = [a, b].map(
    (name) => `${name.replace(/\d+/g, (digits) => digits.padStart(20, '0'))}\0${name}`,
  );
  return first < second ? -1 : 1;
}
