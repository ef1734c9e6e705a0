import type { Command } from 'commander';
import { TRACK_COLUMNS, type TrackColumn } from '../../src/formats/track-layout.ts';
import { checkColumns, TRACK_FORMATS, type TrackFormat, trackFormatOf } from '../../src/formats/track-writer.ts';
import { dispatch } from '../dispatch.ts';
import { choiceOption } from '../flags.ts';
import { addJobFlags, analysisOptions, type JobFlags } from '../jobs/flags.ts';
import type { PitchJob } from '../jobs/pitch.ts';
import { checkTextName } from '../output.ts';

interface PitchFlags extends JobFlags {
  preset?: 'thesis';
  format?: TrackFormat;
  columns?: TrackColumn[];
}

export function register(program: Command): void {
  const command = program
    .command('pitch')
    .description('track the pitch of a recording, a folder or a live stream')
    .option('-o, --output <path>', 'a file, or a folder for a batch; by default standard output')
    .addOption(
      choiceOption('--format <name>', "by default from the output's extension, or csv", Object.keys(TRACK_FORMATS)),
    )
    .option('--columns <list>', `further columns for CSV and JSON: ${TRACK_COLUMNS.join(',')}`, (text) => [
      ...new Set(text.toLowerCase().split(/\s*,\s*/)),
    ])
    .addOption(choiceOption('--preset <name>', "a paper's exact settings for the method", ['thesis']));
  addJobFlags(command).action(pitch);
}

async function pitch(inputs: string[], flags: PitchFlags): Promise<void> {
  const { output = '', format = trackFormatOf(output) ?? 'csv', preset, columns } = flags;
  checkColumns(format, columns);
  checkTextName(output);
  const options = { ...(await analysisOptions(flags)), preset };
  await dispatch<PitchJob>({ command: 'pitch', options, format, columns }, inputs, flags, [flags.array]);
}
