import { dirname, extname, relative, resolve, sep } from 'node:path';
import { findRecordings, isFolder, type SearchOptions } from '../folders.ts';

/** One recording of a batch. */
export interface PlannedFile {
  input: string;
  /** Its result's path within the output folder. */
  result: string;
}

export interface Shard {
  index: number;
  count: number;
}

interface PlanOptions extends SearchOptions {
  /** The extension of a recording's result. */
  extensionFor(input: string): string;
  shard?: Shard;
}

/** Finds the recordings, and gives their results the same places relative to one another, so that no two collide. */
export function planBatch(paths: readonly string[], options: PlanOptions): PlannedFile[] {
  const inputs = [...new Map(findRecordings(paths, options).map((input) => [resolve(input), input])).values()];
  const root = paths.map((path) => resolve(isFolder(path) ? path : dirname(path))).reduce(commonFolder);
  const places = inputs.map((input) => relative(root, input));
  const stems = places.map((place) => place.slice(0, place.length - extname(place).length));
  const uses = new Map<string, number>();
  for (const stem of stems) uses.set(stem, (uses.get(stem) ?? 0) + 1);
  const { index = 0, count = 1 } = options.shard ?? {};
  return inputs
    .map((input, at) => ({
      input,
      result: (uses.get(stems[at]) === 1 ? stems[at] : places[at]) + options.extensionFor(input),
    }))
    .filter((_, at) => (at + 1) % count === index % count);
}

function commonFolder(folder: string, other: string): string {
  const isInside = relative(folder, other).split(sep)[0] !== '..';
  return isInside || dirname(folder) === folder ? folder : commonFolder(dirname(folder), other);
}
