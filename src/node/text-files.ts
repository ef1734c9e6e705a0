import { readFile } from 'node:fs/promises';
import type { StoredTrack } from '../formats/track-reader.js';
import { aboutFile } from './errors.js';

/** Reads a UTF-8 file and parses it. Any error names the file. */
export function readText<Value>(path: string, parse: (text: string) => Value | Promise<Value>): Promise<Value> {
  return aboutFile(path, async () => {
    const text = new TextDecoder().decode(await readFile(path));
    if (text.includes('\0')) throw new Error('This is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in Excel).');
    return parse(text);
  });
}

/** Reads a pitch track: any that Rahmonic writes, or a table with the columns `time` and `f0`. */
export async function readTrack(path: string): Promise<StoredTrack> {
  return readText(path, (await import('../formats/track-reader.js')).parseTrack);
}
