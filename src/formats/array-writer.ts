import type { MicrophoneArray } from '../../arrays/index.ts';

/** The kinds of array file. */
export const ARRAY_FORMATS = ['json', 'csv', 'xml'] as const;
export type ArrayFormat = (typeof ARRAY_FORMATS)[number];

/** An array as a file's text, in metres. Acoular's XML has no place for a channel map. */
export function formatArray(array: MicrophoneArray, format: ArrayFormat): string {
  // Rounding to nanometres hides the arithmetic's dust, such as 1e-18 for zero.
  const positions = array.microphones.map((position) => position.map((value) => Number(value.toFixed(9))));
  return `${{ json, csv, xml }[format](array, positions).join('\n')}\n`;
}

function json({ name, microphones: _, ...others }: MicrophoneArray, positions: number[][]): string[] {
  const fields = Object.entries({ name, unit: 'm', ...others })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)},`);
  const rows = positions.map((position) => `    [${position.join(', ')}]`).join(',\n');
  return ['{', ...fields, '  "microphones": [', rows, '  ]', '}'];
}

function csv({ channels }: MicrophoneArray, positions: number[][]): string[] {
  const rows = positions.map((position, index) => (channels ? [...position, channels[index]] : position).join(','));
  return [`x (m),y (m),z (m)${channels ? ',channel' : ''}`, ...rows];
}

function xml({ name = 'array' }: MicrophoneArray, positions: number[][]): string[] {
  return [
    '<?xml version="1.0" encoding="utf-8"?>',
    `<MicArray name="${name.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)}">`,
    ...positions.map(([x, y, z], index) => `  <pos Name="Point ${index + 1}" x="${x}" y="${y}" z="${z}"/>`),
    '</MicArray>',
  ];
}
