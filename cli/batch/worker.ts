import { Writable } from 'node:stream';
import { aboutFile } from '../../src/node/errors.ts';
import type { Target } from '../../src/node/output.ts';
import { openAudio } from '../../src/node/read-audio.ts';
import type { Job } from '../jobs/job.ts';
import { kindOfJob, runJob } from '../jobs/kinds.ts';
import type { PlannedFile } from './plan.ts';
import { makeUnlessDone } from './receipts.ts';

export interface Task {
  job: Job;
  file: PlannedFile;
  /** Without a folder, the result comes back as rows of a long table. */
  folder?: string;
}

export interface Outcome {
  state: 'done' | 'skipped' | 'failed';
  rows?: Uint8Array;
  warnings: string[];
  error?: string;
}

/** Does one recording of a batch, on whichever thread. */
export async function runTask({ job, file, folder }: Task): Promise<Outcome> {
  const warnings: string[] = [];
  const onWarning = (message: string) => void warnings.push(message);

  async function make(target: Target): Promise<void> {
    await using audio = await openAudio(file.input, { raw: job.raw, start: job.start, end: job.end, onWarning });
    await runJob(job, audio, target, { name: file.input, onWarning, inLongTable: folder === undefined });
  }

  try {
    if (folder !== undefined) {
      const kind = await kindOfJob(job);
      const made = await aboutFile(file.input, () =>
        makeUnlessDone(
          file,
          folder,
          { settings: job, companions: [kind.companionsOf?.(job, file.input) ?? [], job.playback ?? []].flat() },
          make,
        ),
      );
      return { state: made ? 'done' : 'skipped', warnings };
    }
    const parts: Buffer[] = [];
    const gather = new Writable({ write: (part, _encoding, done) => done(void parts.push(part)) });
    await make(gather);
    return { state: 'done', rows: Buffer.concat(parts), warnings };
  } catch (error) {
    return { state: 'failed', warnings, error: (error as Error).message };
  }
}
