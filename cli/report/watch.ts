import { basename } from 'node:path';
import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { pitchRange } from '../../src/pipeline/pitch-chain.ts';
import { setUp } from '../../src/pipeline/setup.ts';
import { findTextGrid, readTiers } from '../intervals.ts';
import type { Job } from '../jobs/job.ts';
import { warn } from '../messages.ts';
import { RecordingReport } from './recording.ts';

export interface ReportFlags {
  report: string;
  intervals?: string | false;
}

/** Lets a report watch a job on one recording, and saves it afterwards. */
export async function withReport(
  job: Job,
  audio: AudioStream,
  name: string,
  { report: path, intervals }: ReportFlags,
  run: (audio: AudioStream, report: RecordingReport) => Promise<void>,
): Promise<void> {
  const { command, options, ...others } = job;
  const { sampleRate, channelCount, startSeconds } = audio;
  const { indices, array, beamformer, dereverberation } = setUp({ ...options, sampleRate, channelCount });
  const defaults = { method: 'robust', ...pitchRange({}), ...(indices.length > 1 && { beamformer, dereverberation }) };
  const given = Object.entries({ ...options, ...others }).filter(([, value]) => value !== undefined);
  const report = new RecordingReport({
    path,
    title: basename(name),
    sampleRate,
    startSeconds,
    inputLabel: channelCount > 1 ? `Channel ${indices[0]}` : 'Input',
    settings: { command, channels: indices, ...defaults, ...Object.fromEntries(given) },
    array: array && { ...array, channels: indices },
  });
  const textGrid = findTextGrid(name, intervals);
  // A TextGrid that was not asked for must not stop the job.
  const passOver = (error: Error) => (intervals ? Promise.reject(error) : void warn(error.message));
  if (textGrid) report.addTiers((await readTiers(textGrid, 'all').catch(passOver)) ?? []);

  async function* watched(): AsyncGenerator<Block> {
    for await (const block of audio.blocks) {
      report.addInput(block[indices[0]]);
      yield block;
    }
  }
  await run({ ...audio, blocks: watched() }, report);
  await report.save();
}
