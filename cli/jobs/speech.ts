import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { formatTextGrid } from '../../src/formats/text-grid.ts';
import { textCell } from '../../src/formats/track-tables.ts';
import { type Target, withOutput } from '../../src/node/output.ts';
import { pairEvents, SpeechDetector, type SpeechOptions, type SpeechStretch } from '../../src/pipeline/speech.ts';
import { warnOfDropped } from '../messages.ts';
import type { Job, JobContext, JobKind } from './job.ts';

export const SPEECH_EXTENSIONS = { csv: '.csv', jsonl: '.jsonl', textgrid: '.TextGrid' } as const;

export interface SpeechJob extends Job {
  options: SpeechOptions;
  format: keyof typeof SPEECH_EXTENSIONS;
}

export const kind: JobKind<SpeechJob> = {
  run: writeSpeech,
  check: ({ options }, format) => void new SpeechDetector({ ...options, ...format }),
  // A recording's own name belongs to its pitch track, and to the TextGrid that the user labelled.
  extensionFor: ({ format }) => `.speech${SPEECH_EXTENSIONS[format]}`,
  longTableHead: ({ format }) => (format === 'csv' ? 'file,start,end\n' : undefined),
};

/** Writes each stretch as soon as it has ended. A TextGrid has to wait for the last. */
async function writeSpeech({ options, format }: SpeechJob, audio: AudioStream, target: Target, context: JobContext) {
  const { name, onWarning, inLongTable } = context;
  const { sampleRate, channelCount, startSeconds = 0 } = audio;
  const detector = new SpeechDetector({ ...options, sampleRate, channelCount, onWarning });
  const stretches: SpeechStretch[] = [];
  const placed = (seconds: number) => Math.round(1000 * (startSeconds + seconds)) / 1000;
  const onEvent = pairEvents(({ start, end }) => stretches.push({ start: placed(start), end: placed(end) }));
  const file = inLongTable ? `${textCell(name)},` : '';
  const lineOf = ({ start, end }: SpeechStretch) =>
    format === 'csv' ? `${file}${start},${end}\n` : `${JSON.stringify({ start, end })}\n`;

  await withOutput(target, async (output) => {
    const write = (text: string) => output.write(Buffer.from(text));
    const writeLines = () => write(stretches.splice(0).map(lineOf).join(''));
    if (format === 'csv' && !inLongTable) await write('start,end\n');
    let sampleCount = 0;
    for await (const block of audio.blocks) {
      detector.push(block, onEvent);
      sampleCount += block[0].length;
      if (format !== 'textgrid') await writeLines();
    }
    detector.flush(onEvent);
    if (format !== 'textgrid') return writeLines();
    const tier = { name: 'speech', intervals: stretches.map((stretch) => ({ ...stretch, label: 'speech' })) };
    await write(formatTextGrid({ start: startSeconds, end: startSeconds + sampleCount / sampleRate, tiers: [tier] }));
  });
  warnOfDropped(detector, onWarning);
}
