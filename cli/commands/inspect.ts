import type { Command } from 'commander';
import { type ChannelReport, type Inspection, Inspector } from '../../src/pipeline/inspect.ts';
import { addInputFlags, type InputFlags, inputSettings, openInput } from '../input.ts';
import { checkTextName, protectInputs, writeResult } from '../output.ts';
import { formatTable } from '../text-table.ts';
import { inWholeFile } from '../whole-file-times.ts';

interface InspectFlags extends InputFlags {
  json?: boolean;
  output?: string;
}

export function register(program: Command): void {
  const command = program
    .command('inspect')
    .description("measure each channel's level and health, and check the array against the audio")
    .argument('<input...>', 'a recording, or - for standard input')
    .option('--json', 'print JSON')
    .option('-o, --output <path>', 'a file; by default standard output');
  addInputFlags(command).action(inspect);
}

async function inspect(inputs: string[], flags: InspectFlags): Promise<void> {
  const settings = await inputSettings(flags);
  checkTextName(flags.output);
  protectInputs([...inputs, flags.array], [flags.output]);
  await using audio = await openInput(inputs, flags);
  const inspector = new Inspector({ sampleRate: audio.sampleRate, channelCount: audio.channelCount, ...settings });
  for await (const block of audio.blocks) inspector.push(block);
  inspector.flush();
  const inspection = inspector.result();
  inspection.problems = inspection.problems.map((problem) => inWholeFile(problem, audio.startSeconds));
  const text = flags.json ? JSON.stringify(inspection, undefined, 2) : describe(inspection, flags.array !== undefined);
  await writeResult(`${text}\n`, flags.output);
}

function describe({ sampleRate, frames, channels, geometry, problems }: Inspection, hasArray: boolean): string {
  const decibels = (level: number) => (level > 0 ? (20 * Math.log10(level)).toFixed(1) : 'silent');
  const table = formatTable([
    ['channel', 'RMS dBFS', 'peak dBFS', 'range dB', 'health'],
    ...channels.map((report) => [
      String(report.channel),
      decibels(report.rms),
      decibels(report.peak),
      String(report.rangeDb),
      healthOf(report),
    ]),
  ]);
  const verdicts = problems.length > 0 ? [...problems] : ['No fault was found.'];
  if (geometry?.fits) verdicts.push("The array's positions fit the audio.");
  if (hasArray && !geometry)
    verdicts.push(
      "The array's positions could not be checked: that takes a second of a distinct talker, and an array of at most 4 m.",
    );
  const size = `${frames} frames at ${sampleRate} Hz (${(frames / sampleRate).toFixed(2)} s)`;
  return [size, table.trimEnd(), verdicts.join('\n')].join('\n\n');
}

function healthOf({ isMicrophone, faults }: ChannelReport): string {
  return [...(isMicrophone ? [] : ['not used']), ...faults].join(', ') || 'good';
}
