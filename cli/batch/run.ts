import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { StreamFormat } from '../../src/dsp/audio.ts';
import { discardUnfinished, type Output, withOutput } from '../../src/node/output.ts';
import type { BatchFlags, Shard } from '../batch-flags.ts';
import { AUDIO_FILE, isFolder, RAW_FILE } from '../folders.ts';
import type { Job } from '../jobs/job.ts';
import { kindOfJob } from '../jobs/kinds.ts';
import { reportError, warn } from '../messages.ts';
import { checkDistinct, destinationOf } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { planBatch } from './plan.ts';
import { runOnPool } from './pool.ts';
import type { Outcome, Task } from './worker.ts';

const TEXT_FILE = /\.(csv|jsonl?|t[sx][vt]|pitch\w*|textgrid|rttm)$/i;

/** Does a job on many recordings: into a folder, or into one long table. `alsoRead` are files that it must not replace. */
export async function runBatch(
  job: Job,
  paths: string[],
  flags: BatchFlags,
  alsoRead: (string | undefined)[],
): Promise<void> {
  const { output = '-', shard } = flags;
  if (paths.includes('-')) throw new Error('Standard input cannot be part of a batch; give it by itself.');
  const kind = await kindOfJob(job);
  const head = kind.longTableHead?.(job);
  const folder = outputFolder(output, head !== undefined, shard);
  kind.check(job, formatThatSuits(job));
  const files = planBatch(paths, {
    extensionFor: (input) => kind.extensionFor(job, input),
    raw: job.raw !== undefined,
    outputFolder: folder,
    shard,
  });
  const results = folder === undefined ? [output] : files.map(({ result }) => join(folder, result));
  const inputs = files.flatMap(({ input }) => [input, ...(kind.companionsOf?.(job, input) ?? [])]);
  checkDistinct([...inputs, ...alsoRead], results);
  const tasks = files.map((file) => ({ job, file, folder }));
  const threadCount = flags.jobs ?? availableParallelism();
  const outcomes = await (folder === undefined
    ? withOutput(destinationOf(output), async (table) => {
        await table.write(Buffer.from(head ?? ''));
        return runTasks(tasks, threadCount, table);
      })
    : runTasks(tasks, threadCount));
  summarise(outcomes);
}

function formatThatSuits({ options }: Job): StreamFormat {
  const { array, channels = array?.channels } = options;
  const { playbackChannels = array?.playbackChannels ?? [] } = options;
  const microphones = channels ? Math.max(...channels) + 1 : (array?.microphones.length ?? 2) + playbackChannels.length;
  const needed = Math.max(microphones, ...playbackChannels.map((channel) => channel + 1));
  return { sampleRate: 48_000, channelCount: Math.max(needed, array?.streamChannelCount ?? 0) };
}

/** Undefined when the output is one long table. */
function outputFolder(output: string, hasLongTable: boolean, shard?: Shard): string | undefined {
  const namesFile = !isFolder(output) && [TEXT_FILE, AUDIO_FILE, RAW_FILE].some((names) => names.test(output));
  if (output !== '-' && !namesFile) return output;
  if (!hasLongTable) {
    throw new Error(
      'Only CSV tables of many recordings fit in one file; name a folder with -o, or add --join if they are one recording.',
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
    throw new Error('No recording could be done, so there is no table.');
  }
  return outcomes;
}

function summarise(outcomes: Outcome[]): void {
  const count = (state: Outcome['state']) => outcomes.filter((outcome) => outcome.state === state).length;
  for (const { warnings } of outcomes) for (const warning of warnings) warn(warning);
  process.stderr.write(`${count('done')} done, ${count('skipped')} done before, ${count('failed')} failed.\n`);
  for (const { error } of outcomes) if (error) reportError(error);
}
