import { availableParallelism } from 'node:os';
import type { AudioStream } from '../src/formats/audio-stream.ts';
import { checkStretch, excerpt } from '../src/formats/excerpt.ts';
import type { AudioReader } from '../src/node/read-audio.ts';
import { findRecordings, isFolder } from './folders.ts';
import { openInput } from './input.ts';
import { onInterrupt } from './interrupt.ts';
import type { JobFlags } from './jobs/flags.ts';
import type { Job, JobContext } from './jobs/job.ts';
import { kindOfJob, runJob } from './jobs/kinds.ts';
import { reportError, warn } from './messages.ts';
import { destinationOf, protectInputs } from './output.ts';
import { withPlaybackFlags } from './playback.ts';

/** Whether the command line asks for a result for each of several recordings, or for one in a folder. */
function isBatch(inputs: string[], { join, shard, output = '' }: JobFlags): boolean {
  const intoFolder = isFolder(output) || /[/\\]$/.test(output);
  if (join || inputs.length === 0) {
    if (intoFolder || shard) throw new Error('A joined or captured recording has one result; name a file with -o.');
    return false;
  }
  return inputs.length > 1 || isFolder(inputs[0]) || intoFolder || shard !== undefined;
}

/** Does a job on what the command line names. `alsoRead` are further files that no output may replace. */
export async function dispatch<Own extends Job>(
  settings: Own,
  inputs: string[],
  flags: JobFlags,
  alsoRead: (string | undefined)[],
) {
  const { capture, output = '-', report, raw, start, end } = flags;
  const job = withPlaybackFlags({ ...settings, raw, start, end }, flags);
  checkStretch(job);
  if (inputs.length > 0 === (capture !== undefined)) {
    throw new Error('Name one source of audio: files, a folder, - for standard input, or --capture.');
  }
  if (flags.device !== undefined && !capture) throw new Error('--device chooses a sound card; add --capture.');
  if (isBatch(inputs, flags)) {
    if (job.playback && (inputs.length > 1 || isFolder(inputs[0])))
      throw new Error('--playback goes with one recording; give one input.');
    if (report) throw new Error('--report shows one recording; give one input, and a file to -o.');
    return (await import('./batch/run.ts')).runBatch(job, inputs, flags, [...alsoRead, job.playback]);
  }
  if (report && !/\.(html?|svg)$/i.test(report))
    throw new Error(`Cannot write a report as ${report}; end the name in .html or .svg.`);
  const recordings = flags.join ? findRecordings(inputs, { raw: raw !== undefined, join: true }, () => {}) : inputs;
  const kind = await kindOfJob(job);
  protectInputs(
    [...recordings, ...inputs.flatMap((input) => kind.companionsOf?.(job, input) ?? []), ...alsoRead, job.playback],
    [output, report],
  );
  const audio = capture
    ? excerpt(await startCapture({ ...capture, device: flags.device }), flags)
    : await openInput(inputs, flags);
  const name = inputs.join(' + ').replace(/^-?$/, 'input');
  const hasSpareCore = (flags.jobs ?? availableParallelism()) > 1;
  const runOn = (stream: AudioStream, report?: JobContext['report']) =>
    runJob(job, stream, destinationOf(output), { name, onWarning: warn, report, hasSpareCore });
  const run = report
    ? (await import('./report/watch.ts')).withReport(job, audio, name, { ...flags, report }, runOn)
    : runOn(audio);
  const done = run.finally(audio.close);
  // The sound card's thread would keep the process alive.
  await (capture ? done.catch(reportError).then(() => process.exit()) : done);
}

/** The first Ctrl-C ends a capture in good order, since that is the only way it ends. */
async function startCapture(options: NonNullable<JobFlags['capture']> & { device?: string }): Promise<AudioReader> {
  const audio = await (await import('../src/node/capture.ts')).captureAudio({ ...options, onWarning: warn });
  onInterrupt(() => audio.close().then(() => true));
  return audio;
}
