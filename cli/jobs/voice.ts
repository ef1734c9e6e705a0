import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { formatPointProcess } from '../../src/formats/point-process.ts';
import { inertText, voiceTableHead, voiceTableLines } from '../../src/formats/voice-table.ts';
import { type Target, withOutput } from '../../src/node/output.ts';
import { systemPath } from '../../src/node/system-path.ts';
import { VoiceMeter, type VoiceOptions, type VoiceRow } from '../../src/pipeline/voice.ts';
import type { Tier } from '../../src/voice/intervals.ts';
import { isFolder } from '../folders.ts';
import { openInput } from '../input.ts';
import { findTextGrid, readTiers, textGridsIn } from '../intervals.ts';
import type { Job, JobContext, JobKind } from './job.ts';

export const VOICE_FORMATS = ['csv', 'pointprocess'] as const;

export interface VoiceJob extends Job {
  options: VoiceOptions;
  format: (typeof VOICE_FORMATS)[number];
  /** As the flag gives it. */
  intervals?: string | false;
  tiers?: string[];
  /** What to read a second time, where the recording's name is no path: a pipe, or files that are joined. */
  inputs?: string[];
}

export const kind: JobKind<VoiceJob> = {
  run: writeVoice,
  check: ({ options }, format) => void new VoiceMeter({ ...options, ...format }),
  extensionFor: ({ format }) => (format === 'csv' ? '.voice.csv' : '.PointProcess'),
  longTableHead: ({ format, options }) => (format === 'csv' ? voiceTableHead(options.points ?? 0) : undefined),
  companionsOf: ({ intervals }, input) => [findTextGrid(input, intervals) ?? []].flat(),
};

/** Aligners and codecs round a recording's length by less than this. */
const LENGTH_MISMATCH_SECONDS = 0.1;

/** Measures a recording, and writes its rows or its pulses with the times of the whole file. */
async function writeVoice(job: VoiceJob, audio: AudioStream, target: Target, context: JobContext): Promise<void> {
  const { name, onWarning, inLongTable } = context;
  const { sampleRate, channelCount, startSeconds = 0 } = audio;
  const tiers = (await tiersOf(job, context))?.map((tier) => within(tier, startSeconds, job.end));
  const meter = new VoiceMeter({ ...job.options, tiers, sampleRate, channelCount, onWarning });
  await withOutput(target, async (output) => {
    const seconds = (await feed(meter, job, audio, context)) / sampleRate;
    const { rows, pulses } = meter.result();
    warnOfRows(rows, seconds, context);
    const times = pulses.map((time) => startSeconds + time);
    const placed = rows.map((row) => ({ ...row, start: startSeconds + row.start, end: startSeconds + row.end }));
    const text =
      job.format === 'csv'
        ? (inLongTable ? '' : voiceTableHead(job.options.points ?? 0)) + voiceTableLines(name, placed)
        : formatPointProcess(times, startSeconds, startSeconds + seconds);
    await output.write(Buffer.from(text));
  });
}

async function tiersOf({ intervals, tiers }: VoiceJob, context: JobContext): Promise<Tier[] | undefined> {
  const { name, onWarning, inLongTable } = context;
  const path = findTextGrid(name, intervals);
  if (path) return readTiers(path, tiers);
  if (intervals || tiers) throw new Error('Found no TextGrid of the same name; name one with --intervals.');
  if (inLongTable && intervals === undefined && textGridsIn(dirname(name)).size > 0) {
    onWarning('Found no TextGrid of the same name, so its row is for the whole recording.');
  }
  return undefined;
}

/** The parts of a tier that `--start` and `--end` leave, with times from the start. */
function within({ name, intervals }: Tier, from: number, to = Infinity): Tier {
  return {
    name,
    intervals: intervals
      .filter(({ start, end }) => start < to && (end > from || start === from))
      .map(({ start, end, label }) => ({ start: Math.max(start, from) - from, end: Math.min(end, to) - from, label })),
  };
}

/** Makes the meter's passes, and gives the samples in one. What cannot be read twice is kept in memory. */
async function feed(meter: VoiceMeter, job: VoiceJob, audio: AudioStream, context: JobContext): Promise<number> {
  const { inputs = [context.name] } = job;
  const isPipe = (path: string) => path === '-' || !(isFolder(path) || statSync(systemPath(path)).isFile());
  const kept: Block[] | undefined = meter.passCount > 1 && inputs.some(isPipe) ? [] : undefined;
  const onFrame = context.report?.addFrame;
  let sampleCount = 0;
  for await (const block of audio.blocks) {
    meter.push(block, onFrame);
    kept?.push(block.map((samples) => samples.slice()));
    sampleCount += block[0].length;
  }
  meter.flush(onFrame);
  if (meter.passCount === 1) return sampleCount;

  const { raw, start, end } = job;
  await using again = kept
    ? undefined
    : await openInput(inputs, { raw, start, end, join: Boolean(job.inputs) }, () => {});
  for await (const block of again?.blocks ?? kept ?? []) meter.push(block, onFrame);
  meter.flush(onFrame);
  return sampleCount;
}

function warnOfRows(rows: VoiceRow[], seconds: number, { onWarning }: JobContext): void {
  if (rows.length === 0) onWarning('It has no labelled interval, and so no row.');
  const beyond = rows.filter(({ end }) => end > seconds + LENGTH_MISMATCH_SECONDS).length;
  if (beyond > 0) onWarning(`It ends before ${beyond} of its intervals do; check that they belong together.`);
  const formula = rows.find(({ label }) => inertText(label) !== label)?.label;
  if (formula)
    onWarning(`Labels such as ${JSON.stringify(formula)} get an apostrophe, or a spreadsheet would run them.`);
}
