import { readFile, stat } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { checkOptions } from '../dsp/options.ts';
import type { StoredTrack } from '../formats/track-reader.ts';
import { formatTrack, TRACK_OPTION_NAMES, type TrackOptions } from '../formats/track-text.ts';
import { trackFormatOf } from '../formats/track-writer.ts';
import type { PitchContour, PitchTrack } from '../pitch/track.ts';
import { aboutFile } from './errors.ts';
import { writeText } from './output.ts';
import { systemPath } from './system-path.ts';

/** A day's track takes about this much as CSV. */
const MAX_TEXT_MEGABYTES = 250;

/** Reads a file of UTF-8, or of UTF-16 with its byte-order mark, and parses it. Any error names the file. */
export function readText<Value>(path: string, parse: (text: string) => Value | Promise<Value>): Promise<Value> {
  return aboutFile(path, async () => parse(decodeText(await readBytes(path))));
}

/** Reads a pitch track: any that Rahmonic writes or Praat saves, or a table with the columns `time` and `f0`. */
export async function readTrack(path: string): Promise<StoredTrack> {
  const { isPraatBinary, parseBinaryTrack, parseTrack } = await import('../formats/track-reader.ts');
  return aboutFile(path, async () => {
    const bytes = await readBytes(path);
    return isPraatBinary(bytes) ? parseBinaryTrack(bytes) : parseTrack(decodeText(bytes));
  });
}

/** Saves a pitch track, by default in the format that the name's extension stands for. */
export async function writeTrack(
  path: string,
  track: PitchTrack | PitchContour,
  options: TrackOptions = {},
): Promise<void> {
  checkOptions('writeTrack', options, TRACK_OPTION_NAMES);
  await writeText(path, formatTrack(track, { ...options, format: options.format ?? trackFormatOf(path) }));
}

async function readBytes(path: string): Promise<Uint8Array<ArrayBuffer>> {
  if ((await stat(systemPath(path))).size <= MAX_TEXT_MEGABYTES * 1e6) return readFile(systemPath(path));
  throw new RangeError(
    `It is over ${MAX_TEXT_MEGABYTES} MB, the most that is read as text; check the path, or split it.`,
  );
}

function decodeText(bytes: Uint8Array<ArrayBuffer>): string {
  const text = legacyHookDecode(bytes);
  if (text.includes('\0')) throw new Error('This is not text; save it as a text file ("CSV UTF-8" in Excel).');
  if (text.trim() === '') throw new Error('It is empty; save it again.');
  return text;
}
