import { sep } from 'node:path';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import type { Target } from '../../src/node/output.ts';
import { type SeparateOptions, Separator, type SeparatorListener } from '../../src/pipeline/separate.ts';
import { startProgressBar } from '../progress.ts';
import type { Job, JobContext, JobKind } from './job.ts';
import { TalkerFiles } from './talker-files.ts';
import { INDEX_NAME, TalkerFolder } from './talker-folder.ts';

export interface SeparateJob extends Job {
  options: SeparateOptions;
  /** The file that the options' turns were read from. */
  turnsPath?: string;
}

export const kind: JobKind<SeparateJob> = {
  run: writeTalkers,
  check: ({ options }, format) => void new Separator({ ...options, ...format }),
  extensionFor: () => sep + INDEX_NAME,
};

/** Separates a recording into the folder that holds `target`, and writes each talker's files as they grow. */
async function writeTalkers(job: SeparateJob, audio: AudioStream, target: Target, context: JobContext): Promise<void> {
  const { onWarning, report } = context;
  const { sampleRate, channelCount, frameCount, startSeconds = 0 } = audio;
  // Times in files count from the recording's start, and the library's from the first sample that is read.
  const turns = job.options.turns
    ?.map(({ name, start, end }) => ({ name, start: Math.max(0, start - startSeconds), end: end - startSeconds }))
    .filter(({ end }) => end > 0);
  const separator = new Separator({ ...job.options, turns, sampleRate, channelCount, onWarning });
  const folder = new TalkerFolder(target, context.name, job.turnsPath);
  await using opened = new AsyncDisposableStack();
  const files: TalkerFiles[] = [];
  const filesOf = (talker: number) => {
    if (files[talker]) return files[talker];
    const { name } = separator.talkers()[talker];
    files[talker] = opened.use(
      new TalkerFiles(folder.pathsOf(talker, name), audio, onWarning, report?.sound(`Voice of ${name}`)),
    );
    return files[talker];
  };
  const listener: SeparatorListener = {
    onSamples: (talker, samples, start) => filesOf(talker).addSamples(samples, start),
    onFrame: (talker, frame) => filesOf(talker).addFrame(frame),
  };
  // A batch has a bar of its own.
  const bar =
    typeof target === 'string' && frameCount
      ? await startProgressBar(Math.ceil(frameCount / sampleRate), 'seconds')
      : undefined;
  opened.defer(() => bar?.stop());

  let sampleCount = 0;
  let shownSeconds = 0;
  for await (const block of audio.blocks) {
    separator.push(block, listener);
    sampleCount += block[0].length;
    for (const each of Object.values(files)) await each.write();
    for (; shownSeconds < sampleCount / sampleRate - 1; shownSeconds++) bar?.increment();
  }
  separator.flush(listener);
  const talkers = separator.talkers();
  for (const talker of talkers.keys()) await filesOf(talker).write(sampleCount);
  for (const each of files) await each.finish();
  const tiers = talkers.map(({ name, turns }) => ({
    name,
    intervals: turns.map(({ start, end }) => ({ start: startSeconds + start, end: startSeconds + end, label: name })),
  }));
  report?.addTiers(tiers);
  await folder.finish(talkers, tiers, { start: startSeconds, end: startSeconds + sampleCount / sampleRate });
}
