import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { aboutFile } from '../../src/node/errors.ts';
import type { Target } from '../../src/node/output.ts';
import type { Job, JobContext, JobKind } from './job.ts';

/** Only the code of the job at hand is loaded. */
const KINDS: Record<string, () => Promise<{ kind: JobKind }>> = {
  pitch: () => import('./pitch.ts'),
  enhance: () => import('./enhance.ts'),
};

export async function kindOfJob({ command }: Job): Promise<JobKind> {
  return (await KINDS[command]()).kind;
}

/** Streams one recording through a job. Its warnings and errors name the recording. */
export async function runJob(job: Job, audio: AudioStream, target: Target, context: JobContext): Promise<void> {
  const named = { ...context, onWarning: (message: string) => context.onWarning(`${context.name}: ${message}`) };
  await aboutFile(context.name, async () => (await kindOfJob(job)).run(job, audio, target, named));
}
