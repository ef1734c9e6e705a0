import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const PRAAT_SCRIPT = join(import.meta.dirname, 'measures.praat');

/** Praat's value for each column, in each labelled interval of a TextGrid's first tier. The paths must be absolute. */
export function praatMeasures(sound: string, textGrid: string): Record<string, number>[] {
  const table = execFileSync('praat_nogui', ['--run', PRAAT_SCRIPT, sound, textGrid, '1'], { encoding: 'utf8' });
  const [names, ...rows] = table
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return rows.map((cells) => Object.fromEntries(names.map((name, column) => [name, Number(cells[column])])));
}
