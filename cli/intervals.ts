import { readdirSync } from 'node:fs';
import { dirname, join, parse, relative } from 'node:path';
import { parseRttm } from '../src/formats/rttm.ts';
import { parseTextGrid } from '../src/formats/text-grid.ts';
import { pathFromBytes, systemPath } from '../src/node/system-path.ts';
import { readText } from '../src/node/text-files.ts';
import type { Tier } from '../src/voice/intervals.ts';
import { isFolder } from './folders.ts';

/** The named tiers of a TextGrid or talkers of an RTTM file. By default all, except those that hold points. */
export function readTiers(path: string, names?: readonly string[]): Promise<Tier[]> {
  return readText(path, (text) => {
    const tiers = /\.rttm$/i.test(path) ? turnsByTalker(text) : parseTextGrid(text).tiers;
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

/** Finds the TextGrid of a recording's name, whatever the case of its ending. Each folder is listed once. */
export class TextGridFinder {
  private readonly listings = new Map<string, Map<string, string>>();

  /** Looks beside the recording, or in a folder of TextGrids: first at its place below `root`, then at the top. */
  find(recording: string, root = dirname(recording), folder?: string): string | undefined {
    const places = folder ? [join(folder, relative(root, dirname(recording))), folder] : [dirname(recording)];
    const name = parse(recording).name.normalize();
    return places.map((place) => this.listings.getOrInsertComputed(place, textGridsIn).get(name)).find(Boolean);
  }
}

function textGridsIn(folder: string): Map<string, string> {
  const names = isFolder(folder) ? readdirSync(systemPath(folder), 'buffer').map(pathFromBytes) : [];
  return new Map(
    names.filter((name) => /\.textgrid$/i.test(name)).map((name) => [parse(name).name.normalize(), join(folder, name)]),
  );
}
