import { join, parse, relative } from 'node:path';
import { findRecordings, isFolder } from '../folders.ts';
import type { InputFlags } from '../input.ts';
import { TextGridFinder } from '../intervals.ts';

export interface TakeFlags extends InputFlags {
  /** False for `--no-intervals`. */
  intervals?: string | false;
  pulses?: string;
}

/** One recording, and the files that go with it. */
export interface Take {
  name: string;
  /** Several if they are joined. */
  paths: string[];
  intervals?: string;
  pulses?: string;
}

/** What the command line names. Results in a folder are laid out as their recordings are. */
export function planTakes(inputs: string[], flags: TakeFlags): Take[] {
  const search = { raw: flags.raw !== undefined, join: flags.join };
  const found: { name: string; paths: string[]; root?: string }[] = flags.join
    ? [{ name: inputs.join(' + '), paths: findRecordings(inputs, search) }]
    : inputs.flatMap((input) =>
        findRecordings([input], search).map((name) => ({
          name,
          paths: [name],
          root: name === input ? undefined : input,
        })),
      );
  const { intervals, pulses } = flags;
  const isBatch = found.length > 1 || found[0].root !== undefined;
  const pulsesInFolder = pulses !== undefined && (isBatch || isFolder(pulses) || /[/\\]$/.test(pulses));
  const finder = new TextGridFinder();
  const intervalsOf = (path: string, root?: string) => {
    if (intervals === false) return undefined;
    return intervals === undefined || isFolder(intervals) ? finder.find(path, root, intervals) : intervals;
  };
  return found.map(({ name, paths, root }) => {
    const { dir, name: stem } = parse(paths[0]);
    return {
      name,
      paths,
      intervals: intervalsOf(paths[0], root),
      pulses: pulsesInFolder ? join(pulses, relative(root ?? dir, dir), `${stem}.PointProcess`) : pulses,
    };
  });
}
