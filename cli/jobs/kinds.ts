import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { FileError } from '../../src/node/errors.ts';
import type { Target } from '../../src/node/output.ts';
import { withPlayback } from '../playback.ts';
import { inWholeFile } from '../whole-file-times.ts';
import type { Job, JobContext, JobKind } from './job.ts';

/** Only the code of the job at hand is loaded. */
const KINDS: Record<string, () => Promise<{ kind: JobKind }>> = {
  pitch: () => import('./pitch.ts'),
  enhance: () => import('./enhance.ts'),
  separate: () => import('./separate.ts'),
  speech: () => import('./speech.ts'),
  voice: () => import('./voice.ts'),
};

export async function kindOfJob({ command }: Job): Promise<JobKind> {
  return (await KINDS[command]()).kind;
}

/** Streams one recording through a job. Its warnings and errors name the recording. */
export async function runJob(job: Job, audio: AudioStream, target: Target, context: JobContext): Promise<void> {
  const { name, onWarning } = context;
  const named = {
    ...context,
    onWarning: (text: string) => onWarning(`${name}: ${inWholeFile(text, audio.startSeconds)}`),
  };
  try {
    const kind = await kindOfJob(job);
    await withPlayback(job, audio, onWarning, (job, audio) => kind.run(job, audio, target, named));
  } catch (error) {
    if (error instanceof FileError) throw error;
    if (error instanceof RangeError) error.message = inWholeFile(error.message, audio.startSeconds);
    throw new FileError(name, error);
  }
}
