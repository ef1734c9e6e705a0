import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import { Piscina } from 'piscina';
import manifest from '../../package.json' with { type: 'json' };
import { drawScene, type SceneTemplate } from '../../sim/scene/draw.ts';
import { discardUnfinished, writeText } from '../../src/node/output.ts';
import { systemPath } from '../../src/node/system-path.ts';
import type { Shard } from '../batch-flags.ts';
import { onInterrupt } from '../interrupt.ts';
import { reportError, warn } from '../messages.ts';
import { protectInputs } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { mediaOf } from './read-scene.ts';
import { type ResultKind, resultPaths, TRUTH_FILE } from './results.ts';
import type { Item } from './worker.ts';

export interface DataSetFlags {
  output: string;
  count: number;
  shard?: Shard;
  jobs?: number;
  only?: ResultKind[];
}

const NAME_DIGITS = 6;
const MAX_COUNT = 10 ** NAME_DIGITS;
/** When so many fail in a row, the fault lies with the scene or the disk, and not with one recording. */
const MAX_FAILURES_IN_A_ROW = 10;

/** Renders the items that are not there yet, each into a numbered folder, and lists them all in a manifest. */
export async function renderDataSet(template: SceneTemplate, scenePath: string, flags: DataSetFlags): Promise<void> {
  const { output, count, only, shard: { index: share = 0, count: shares = 1 } = {} } = flags;
  if (count > MAX_COUNT) throw new Error(`A data set has at most ${MAX_COUNT} items; make several, with other seeds.`);
  const indices = [...Array(count).keys()].filter((index) => (index + 1) % shares === share % shares);
  const manifestPath = join(output, flags.shard ? `manifest-${share || shares}-of-${shares}.csv` : 'manifest.csv');
  protectInputs([scenePath], [manifestPath]);

  const threadCount = Math.max(1, Math.min(flags.jobs ?? availableParallelism(), indices.length));
  const filename = import.meta.resolve('./scene-worker.js');
  await using pool = new Piscina<Item, string[]>({
    filename,
    name: 'renderItem',
    minThreads: 0,
    maxThreads: threadCount,
    idleTimeout: Infinity,
  });
  const bar = await startProgressBar(indices.length, 'scenes');
  const rows: Record<string, unknown>[] = [];
  const warned = new Set<string>();
  const writing = new Set<string[]>();
  let [rendered, failuresInARow, isStopped] = [0, 0, false];

  async function make(index: number, name: string): Promise<void> {
    const { scene, drawn } = drawScene(template, index);
    const inputs = mediaOf(scene, scenePath).map(({ file }) => file);
    const item = { scenePath, scene, drawn, only, folder: join(output, name), recipe: recipeOf([scene, only], inputs) };
    if (!isDone(item)) {
      const paths = resultPaths(scene, item);
      protectInputs(inputs, paths);
      writing.add(paths);
      const warnings = await pool.run(item);
      writing.delete(paths);
      rendered++;
      for (const message of warnings.filter((message) => !warned.has(message))) {
        warned.add(message);
        warn(message);
      }
    }
    rows[index] = { folder: name, ...drawn };
  }

  const queue = indices.values();
  async function work(): Promise<void> {
    for (const index of queue) {
      if (isStopped || failuresInARow >= MAX_FAILURES_IN_A_ROW) return;
      const name = String(index).padStart(NAME_DIGITS, '0');
      try {
        await make(index, name);
        failuresInARow = 0;
      } catch (error) {
        if (!isStopped) reportError(new Error(`item ${name}: ${(error as Error).message}`));
        failuresInARow++;
      }
      bar?.increment();
    }
  }

  onInterrupt(async () => {
    isStopped = true;
    await pool.destroy();
    discardUnfinished([...writing].flat());
    return false;
  });
  await Promise.all(Array.from({ length: threadCount }, work));
  bar?.stop();
  if (isStopped) return new Promise(() => {});

  const listed = rows.filter(Boolean);
  if (listed.length > 0) await writeText(manifestPath, formatManifest(listed));
  const missing = indices.length - listed.length;
  const tally = `${rendered} rendered, ${listed.length - rendered} already there${missing ? `, ${missing} missing` : ''}`;
  process.stderr.write(`${tally}.\n`);
}

/** Changes with the release, the settings, and any file that is read. */
function recipeOf(settings: unknown, inputs: string[]): string {
  const states = inputs.map((path) => statSync(systemPath(path), { throwIfNoEntry: false }));
  return hash(
    'sha256',
    JSON.stringify([manifest.version, settings, states.map((state) => [state?.size, state?.mtimeMs])]),
  );
}

function isDone({ folder, recipe }: Item): boolean {
  try {
    const truth = JSON.parse(readFileSync(systemPath(join(folder, TRUTH_FILE)), 'utf8'));
    return truth.recipe === recipe && truth.files.every((name: string) => existsSync(systemPath(join(folder, name))));
  } catch {
    return false;
  }
}

/** A choice may draw fields that other items lack, so the columns are those of all rows. */
function formatManifest(rows: Record<string, unknown>[]): string {
  const columns = new Set(rows.values().flatMap((row) => Object.keys(row)));
  return `${Papa.unparse(rows, { columns: [...columns], newline: '\n', escapeFormulae: true })}\n`;
}
