import { existsSync } from 'node:fs';
import { isArrayName, type MicrophoneArray, namedArray } from '../../arrays/index.ts';
import { parseArrayJson } from '../formats/array-json.ts';
import { readText } from './text-files.ts';

/** Gives the array that a user names: a preset, a shape such as `ring:6x0.046`, or a JSON, CSV or Acoular XML file. */
export async function readArray(nameOrPath: string): Promise<MicrophoneArray> {
  const isName = isArrayName(nameOrPath) || (!/[./\\]/.test(nameOrPath) && !existsSync(nameOrPath));
  return isName ? namedArray(nameOrPath) : readText(nameOrPath, (text) => parseArray(text, nameOrPath));
}

/** The table and XML parsers are slow to load, so each waits until it is needed. */
async function parseArray(text: string, path: string): Promise<MicrophoneArray> {
  if (/^\s*(\{|\[\s*\[)/.test(text) || /\.json$/i.test(path)) return parseArrayJson(text);
  if (/^\s*</.test(text)) return (await import('../formats/array-xml.ts')).parseArrayXml(text);
  return (await import('../formats/array-table.ts')).parseArrayTable(text);
}
