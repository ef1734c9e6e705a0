import nativePaths from 'node:path';
import type { Shard } from '../batch-flags.ts';
import { findRecordings, isFolder, type SearchOptions } from '../folders.ts';

/** One recording of a batch. */
export interface PlannedFile {
  input: string;
  /** Its result's path within the output folder. */
  result: string;
}

interface PlanOptions extends SearchOptions {
  /** The extension of a recording's result. */
  extensionFor(input: string): string;
  shard?: Shard;
}

const { dirname, extname, resolve } = nativePaths;

/** Finds the recordings, and gives their results the same places relative to one another, so that no two collide. */
export function planBatch(paths: readonly string[], options: PlanOptions): PlannedFile[] {
  const inputs = [...new Map(findRecordings(paths, options).map((input) => [resolve(input), input])).values()];
  const folders = paths.map((path) => (isFolder(path) ? path : dirname(path)));
  const places = placesBelow(folders, inputs);
  const stems = places.map((place) => place.slice(0, place.length - extname(place).length));
  const namesakes = Map.groupBy(stems, (stem) => stem);
  const { index = 0, count = 1 } = options.shard ?? {};
  return inputs
    .map((input, at) => ({
      input,
      result: (namesakes.get(stems[at])?.length === 1 ? stems[at] : places[at]) + options.extensionFor(input),
    }))
    .filter((_, at) => (at + 1) % count === index % count);
}

/** Each file's path from the folders' common parent. Windows' drives have none, so there each becomes a folder. */
export function placesBelow(folders: readonly string[], files: readonly string[], paths = nativePaths): string[] {
  const root = folders.map((folder) => paths.resolve(folder)).reduce(commonFolder);
  const hasOneDrive = folders.every((folder) => !paths.isAbsolute(paths.relative(root, folder)));
  return files.map((file) =>
    hasOneDrive ? paths.relative(root, file) : paths.resolve(file).replace(/^[\\?]+|:/g, ''),
  );

  function commonFolder(folder: string, other: string): string {
    const isInside = paths.relative(folder, other).split(paths.sep)[0] !== '..';
    return isInside || paths.dirname(folder) === folder ? folder : commonFolder(paths.dirname(folder), other);
  }
}
