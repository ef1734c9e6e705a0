import { readFile } from 'node:fs/promises';
import type { StoredTrack } from '../formats/track-reader.ts';
import { formatTrack, type TrackOptions } from '../formats/track-text.ts';
import { trackFormatOf } from '../formats/track-writer.ts';
import type { PitchContour, PitchTrack } from '../pitch/track.ts';
import { aboutFile } from './errors.ts';
import { writeText } from './output.ts';
import { systemPath } from './system-path.ts';

/** Reads a UTF-8 file and parses it. Any error names the file. */
export function readText<Value>(path: string, parse: (text: string) => Value | Promise<Value>): Promise<Value> {
  return aboutFile(path, async () => {
    const text = new TextDecoder().decode(await readFile(systemPath(path)));
    if (text.includes('\0')) throw new Error('This is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in Excel).');
    if (text.trim() === '') throw new Error('It is empty; save it again.');
    return parse(text);
  });
}

/** Reads a pitch track: any that Rahmonic writes, or a table with the columns `time` and `f0`. */
export async function readTrack(path: string): Promise<StoredTrack> {
  return readText(path, (await import('../formats/track-reader.ts')).parseTrack);
}

/** Saves a pitch track, by default in the format that the name's extension stands for. */
export async function writeTrack(
  path: string,
  track: PitchTrack | PitchContour,
  options: TrackOptions = {},
): Promise<void> {
  await writeText(path, formatTrack(track, { ...options, format: options.format ?? trackFormatOf(path) }));
}
