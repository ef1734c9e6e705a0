import { basename } from 'node:path';
import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { chooseChannels } from '../../src/pipeline/input.ts';
import type { Job } from '../jobs/job.ts';
import { writeResult } from '../output.ts';
import { renderReport } from './page.ts';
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
  { report: path }: ReportFlags,
  run: (audio: AudioStream, report: RecordingReport) => Promise<void>,
): Promise<void> {
  const { indices, array } = chooseChannels(audio, job.options);
  const report = new RecordingReport({
    title: basename(name),
    sampleRate: audio.sampleRate,
    array: array && { ...array, channels: indices },
  });
  async function* watched(): AsyncGenerator<Block> {
    for await (const block of audio.blocks) {
      report.addInput(block[indices[0]]);
      yield block;
    }
  }
  await run({ ...audio, blocks: watched() }, report);
  await writeResult(renderReport(report.build(), path), path);
}
