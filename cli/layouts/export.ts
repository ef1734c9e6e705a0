import { extname } from 'node:path';
import type { MicrophoneArray } from '../../arrays/index.ts';
import { ARRAY_FORMATS, type ArrayFormat, formatArray } from '../../src/formats/array-writer.ts';
import { warn } from '../messages.ts';
import { writeResult } from '../output.ts';

export function checkExportName(path: string): ArrayFormat {
  const format = extname(path).slice(1).toLowerCase() as ArrayFormat;
  if (ARRAY_FORMATS.includes(format)) return format;
  throw new Error(`Cannot export as ${path}; end the name in .json, .csv or .xml.`);
}

/** Saves a layout, and says what the format has no place for. */
export async function exportLayout(array: MicrophoneArray, path: string): Promise<void> {
  const format = checkExportName(path);
  await writeResult(formatArray(array, format), path);
  if (format === 'xml' && array.channels?.some((channel, index) => channel !== index)) {
    warn(`Acoular's XML has no place for a channel map; the microphones are channels ${array.channels.join(', ')}.`);
  }
  const lost = (['playbackChannels', 'pattern', 'facing', 'housing'] as const).filter((key) => array[key]);
  if (format !== 'json' && lost.length > 0) warn(`${path} has no place for the array's ${lost.join(', ')}; JSON has.`);
}
