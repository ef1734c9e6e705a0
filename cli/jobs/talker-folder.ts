import { hash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { formatRttm } from '../../src/formats/rttm.ts';
import { formatTextGrid } from '../../src/formats/text-grid.ts';
import { pathOf, type Target, writeText } from '../../src/node/output.ts';
import { systemPath } from '../../src/node/system-path.ts';
import type { Talker } from '../../src/pipeline/separate.ts';
import type { Tier } from '../../src/voice/intervals.ts';
import { roundedDirection } from '../directions.ts';
import { protectInputs } from '../output.ts';

/** It is written last, so it stands for the whole folder. */
export const INDEX_NAME = 'talkers.json';
const TURN_FILES = ['turns.rttm', 'turns.TextGrid'] as const;

interface Index {
  talkers: { audio?: string; pitch?: string }[];
  /** The SHA-256 of each file of turns as it was written, which shows whether someone has corrected it since. */
  written?: Record<string, string>;
}

/** The folder that `separate` fills. */
export class TalkerFolder {
  private readonly index: Target;
  private readonly folder: string;
  private readonly recording: string;
  private readonly last?: Index;
  /** Without the one that is the user's own, given with `--turns`. */
  private readonly turnFiles: string[];
  private readonly stems: string[] = [];

  constructor(index: Target, recording: string, turnsPath?: string) {
    this.index = index;
    this.folder = dirname(pathOf(index) as string);
    this.recording = recording;
    this.last = readIndex(join(this.folder, INDEX_NAME));
    const real = (path: string) => existsSync(systemPath(path)) && realpathSync(systemPath(path));
    this.turnFiles = TURN_FILES.filter((name) => !turnsPath || real(join(this.folder, name)) !== real(turnsPath));
    for (const name of this.turnFiles) {
      const path = join(this.folder, name);
      if (real(path) && hash('sha256', readFileSync(systemPath(path))) !== this.last?.written?.[name]) {
        throw new Error(
          `${path} has been written or corrected by someone else; hand it back with --turns, or choose another folder.`,
        );
      }
    }
  }

  /** Where a talker's files go. A name may hold anything, and two may differ only in case. */
  pathsOf(talker: number, name: string): { audio: string; pitch: string } {
    const safe =
      name
        .replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_')
        .slice(0, 60)
        .toWellFormed() || 'talker';
    this.stems[talker] ??= this.stems.some((stem) => stem.toLowerCase() === safe.toLowerCase())
      ? `${safe}.${talker}`
      : safe;
    const [audio, pitch] = ['wav', 'csv'].map((extension) => join(this.folder, `${this.stems[talker]}.${extension}`));
    protectInputs([this.recording], [audio, pitch]);
    return { audio, pitch };
  }

  /** Writes the turns and the index, and removes the files of talkers whom only an earlier run found. */
  async finish(talkers: Talker[], tiers: Tier[], span: { start: number; end: number }): Promise<void> {
    const turns = tiers.flatMap(({ name, intervals }) => intervals.map(({ start, end }) => ({ name, start, end })));
    const texts: Record<string, string> = {
      'turns.rttm': formatRttm(turns, parse(this.recording).name),
      'turns.TextGrid': formatTextGrid({ ...span, tiers }),
    };
    for (const name of this.turnFiles) await writeText(join(this.folder, name), texts[name]);
    const entries = talkers.map(({ name, turns, direction }, talker) => ({
      name,
      audio: `${this.stems[talker]}.wav`,
      pitch: `${this.stems[talker]}.csv`,
      turns: turns.length,
      seconds: Number(turns.reduce((sum, { start, end }) => sum + end - start, 0).toFixed(3)),
      ...direction,
    }));
    const written = Object.fromEntries(this.turnFiles.map((name) => [name, hash('sha256', texts[name])]));
    const filesOf = (index?: Index) =>
      index?.talkers.flatMap(({ audio, pitch }) => [audio ?? [], pitch ?? []].flat()) ?? [];
    const current = filesOf({ talkers: entries }).map((name) => name.toLowerCase());
    await writeText(this.index, `${JSON.stringify({ talkers: entries, written }, roundedDirection, 2)}\n`);
    for (const name of this.last?.written ? filesOf(this.last) : []) {
      if (!current.includes(name.toLowerCase())) rmSync(systemPath(join(this.folder, basename(name))), { force: true });
    }
  }
}

function readIndex(path: string): Index | undefined {
  try {
    const index = JSON.parse(readFileSync(systemPath(path), 'utf8'));
    return Array.isArray(index.talkers) ? index : undefined;
  } catch {
    return undefined;
  }
}
