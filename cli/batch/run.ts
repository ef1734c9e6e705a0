import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { LONG_CSV_HEAD } from '../../src/formats/track-tables.ts';
import { discardUnfinished, type Output, withOutput } from '../../src/node/output.ts';
import { isFolder } from '../folders.ts';
import { checkSettings, extensionFor, type Job } from '../jobs/job.ts';
import { reportError, warn } from '../messages.ts';
import { checkDistinct, destinationOf } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { planBatch, type Shard } from './plan.ts';
import { runOnPool } from './pool.ts';
import type { Outcome, Task } from './worker.ts';

export interface BatchFlags {
  output?: string;
  jobs?: number;
  shard?: Shard;
}

/** Does a job on many recordings: into a folder, or into one long table. `alsoRead` are files that it must not replace. */
export async function runBatch(
  job: Job,
  paths: string[],
  flags: BatchFlags,
  alsoRead: (string | undefined)[],
): Promise<void> {
  const { output = '-', shard } = flags;
  if (paths.includes('-')) throw new Error('Standard input cannot be part of a batch; give it by itself.');
  const folder = outputFolder(job, output, shard);
  await checkSettings(job);
  const files = planBatch(paths, {
    extensionFor: (input) => extensionFor(job, input),
    raw: job.raw !== undefined,
    outputFolder: folder,
    shard,
  });
  const results = folder === undefined ? [output] : files.map(({ result }) => join(folder, result));
  checkDistinct([...files.map(({ input }) => input), ...alsoRead], results);
  const tasks = files.map((file) => ({ job, file, folder }));
  const threadCount = flags.jobs ?? availableParallelism();
  const outcomes = await (folder === undefined
    ? withOutput(destinationOf(output), (table) => runTasks(tasks, threadCount, table))
    : runTasks(tasks, threadCount));
  summarise(outcomes);
}

/** Undefined when the output is one long table. */
function outputFolder(job: Job, output: string, shard?: Shard): string | undefined {
  const namesFile =
    output === '-' || (!isFolder(output) && /\.(csv|jsonl?|t[sx][vt]|wav|flac|raw|pitch\w*|textgrid)$/i.test(output));
  if (!namesFile) return output;
  if (job.command !== 'pitch' || job.format !== 'csv') {
    throw new Error(
      'Only CSV tracks of many recordings fit in one file; name a folder with -o, or add --join if they are one recording.',
    );
  }
  if (shard && output !== '-') {
    throw new Error("Shards would overwrite one another's table; name a folder with -o, or redirect standard output.");
  }
  return undefined;
}

async function runTasks(tasks: Task[], threadCount: number, table?: Output): Promise<Outcome[]> {
  const rowsOnScreen = table && !table.overwrite && process.stdout.isTTY;
  const bar = rowsOnScreen ? undefined : await startProgressBar(tasks.length, 'recordings');
  const onAbort = (unfinished: Task[]) => {
    bar?.stop();
    discardUnfinished(
      unfinished.flatMap(({ folder, file }) => (folder === undefined ? [] : join(folder, file.result))),
    );
  };
  const outcomes: Outcome[] = [];
  await table?.write(Buffer.from(LONG_CSV_HEAD));
  for await (const { rows, ...outcome } of runOnPool(tasks, {
    threadCount,
    onProgress: () => bar?.increment(),
    onAbort,
  })) {
    if (rows) await table?.write(rows);
    outcomes.push(outcome);
  }
  if (table && tasks.length > 0 && outcomes.every(({ error }) => error)) {
    summarise(outcomes);
    throw new Error('No recording could be tracked, so there is no table.');
  }
  return outcomes;
}

function summarise(outcomes: Outcome[]): void {
  const count = (state: Outcome['state']) => outcomes.filter((outcome) => outcome.state === state).length;
  for (const { warnings } of outcomes) for (const warning of warnings) warn(warning);
  process.stderr.write(`${count('done')} done, ${count('skipped')} done before, ${count('failed')} failed.\n`);
  for (const { error } of outcomes) if (error) reportError(error);
}
