import type { AudioFormat, AudioStream, Warn } from '../../src/formats/audio-stream.ts';
import { TRACK_FORMATS } from '../../src/formats/track-writer.ts';
import { aboutFile } from '../../src/node/errors.ts';
import type { Destination } from '../../src/node/output.ts';
import type { RecordingReport } from '../report/index.ts';
import type { EnhanceJob } from './enhance.ts';
import type { PitchJob } from './pitch.ts';

/** All that decides a result, as plain data: it goes to a worker, and a rerun compares it. */
export type Job = (PitchJob | EnhanceJob) & { raw?: AudioFormat };

/** What a job is told about the recording at hand. */
export interface JobContext {
  name: string;
  onWarning: Warn;
  /** The track's rows carry the name, and have no header. */
  inLongTable?: boolean;
  report?: RecordingReport;
}

/** Streams one recording through a job. Only that job's code is loaded. */
export async function runJob(
  job: Job,
  audio: AudioStream,
  destination: Destination,
  context: JobContext,
): Promise<void> {
  const named = { ...context, onWarning: (message: string) => context.onWarning(`${context.name}: ${message}`) };
  await aboutFile(context.name, async () =>
    job.command === 'pitch'
      ? (await import('./pitch.ts')).writePitch(job, audio, destination, named)
      : (await import('./enhance.ts')).writeEnhanced(job, audio, destination, named),
  );
}

/** Throws if no recording at all could be done with these settings. */
export async function checkSettings({ command, options }: Job): Promise<void> {
  const { array, channels = array?.channels } = options;
  const needed = channels ? Math.max(...channels) + 1 : (array?.microphones.length ?? 2);
  const format = { sampleRate: 48_000, channelCount: Math.max(needed, array?.streamChannelCount ?? 0) };
  if (command === 'pitch') new (await import('../../src/pipeline/pitch.ts')).PitchTracker({ ...options, ...format });
  else new (await import('../../src/pipeline/enhance.ts')).Enhancer({ ...options, ...format });
}

/** The extension of a recording's result. FLAC stays FLAC unless told otherwise. */
export function extensionFor(job: Job, input: string): string {
  if (job.command === 'pitch') return TRACK_FORMATS[job.format].extension;
  return `.${job.container ?? (/\.flac$/i.test(input) ? 'flac' : 'wav')}`;
}
