import { readdirSync } from 'node:fs';
import { dirname, join, parse, resolve, sep } from 'node:path';
import { parseRttm } from '../src/formats/rttm.ts';
import { parseTextGrid } from '../src/formats/text-grid.ts';
import { pathFromBytes, systemPath } from '../src/node/system-path.ts';
import { readText } from '../src/node/text-files.ts';
import type { Tier } from '../src/voice/intervals.ts';
import { isFolder } from './folders.ts';

export const TEXT_GRID_FILE = /\.textgrid$/i;

/** The named tiers of a TextGrid or talkers of an RTTM file. By default those that hold intervals, not points. */
export function readTiers(path: string, names?: readonly string[] | 'all'): Promise<Tier[]> {
  return readText(path, (text) => {
    const tiers = /\.rttm$/i.test(path) ? turnsByTalker(text) : parseTextGrid(text).tiers;
    if (names === 'all') return tiers;
    if (!names) return tiers.filter(({ intervals }) => intervals.some(({ start, end }) => end > start));
    return [...new Set(names)].flatMap((name) => {
      const named = tiers.filter((tier) => tier.name.trim().normalize() === name.trim().normalize());
      if (named.length > 0) return named;
      const present = tiers.map((tier) => JSON.stringify(tier.name)).join(', ');
      throw new Error(`It has no tier "${name}"; ${present ? `its tiers are ${present}` : 'it has none at all'}.`);
    });
  });
}

function turnsByTalker(rttm: string): Tier[] {
  return Array.from(
    Map.groupBy(parseRttm(rttm), ({ name }) => name),
    ([name, turns]) => ({ name, intervals: turns.map(({ start, end }) => ({ start, end, label: name })) }),
  );
}

/** Each folder is listed once. */
const listings = new Map<string, Map<string, string>>();

/** A folder's TextGrids by their names, whatever the case of their endings. */
export function textGridsIn(folder: string): Map<string, string> {
  return listings.getOrInsertComputed(folder, () => {
    const names = isFolder(folder) ? readdirSync(systemPath(folder), 'buffer').map(pathFromBytes) : [];
    const textGrids = names.filter((name) => TEXT_GRID_FILE.test(name));
    return new Map(textGrids.map((name) => [parse(name).name.normalize(), join(folder, name)]));
  });
}

/**
 * What `--intervals` means for one recording: the file that it names, or else the TextGrid of the recording's name.
 * That lies beside it, or in the folder that is named, under as many of the recording's own folders as are there.
 */
export function findTextGrid(recording: string, intervals?: string | false): string | undefined {
  if (intervals === false) return undefined;
  if (intervals !== undefined && !isFolder(intervals)) return intervals;
  const parents = dirname(resolve(recording)).split(sep);
  const places = intervals ? parents.map((_, at) => join(intervals, ...parents.slice(at + 1))) : [dirname(recording)];
  return places.map((place) => textGridsIn(place).get(parse(recording).name.normalize())).find(Boolean);
}
