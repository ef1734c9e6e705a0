import { ARRAY_KEYS, type ArrayDescription, customArray, type MicrophoneArray } from '../../arrays/index.ts';
import { parseJson } from './json.ts';
import { lengthUnit } from './units.ts';

const NOTE = /^(description|comments?|notes?|remarks?|source)$/i;

/** Reads `{"microphones": [[x, y, z], …]}`, or the bare list. */
export function parseArrayJson(text: string): MicrophoneArray {
  const value = parseJson(text);
  const entries = Object.entries(Array.isArray(value) ? { microphones: value } : (value ?? {}));
  const fields = entries
    .filter(([name]) => !NOTE.test(name))
    .map(([name, field]) => {
      // A misspelt "unit" or "channels" must not pass unnoticed, since it changes the geometry.
      const key = ARRAY_KEYS.find((known) => known.toLowerCase() === name.toLowerCase());
      if (!key) throw new Error(`An array has no key "${name}"; the keys are ${ARRAY_KEYS.join(', ')}.`);
      return [key, key === 'unit' ? (lengthUnit(String(field)) ?? field) : field];
    });
  return customArray(Object.fromEntries(fields) as ArrayDescription);
}
