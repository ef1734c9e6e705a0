import { resolve } from 'node:path';
import type { Command } from 'commander';
import { DEREVERBERATION_MODES } from '../../src/pipeline/front-end.ts';
import type { VoiceOptions } from '../../src/pipeline/voice.ts';
import { addBatchFlags, type BatchFlags } from '../batch-flags.ts';
import { dispatch } from '../dispatch.ts';
import { choiceOption, countFlag, numberFlag } from '../flags.ts';
import { addInputFlags, type InputFlags, inputSettings } from '../input.ts';
import { findTextGrid, TEXT_GRID_FILE } from '../intervals.ts';
import { VOICE_FORMATS, type VoiceJob } from '../jobs/voice.ts';
import { checkTextName } from '../output.ts';

type Measures = Pick<VoiceOptions, 'points' | 'fmin' | 'fmax' | 'formantCeiling' | 'beam' | 'dereverberation'>;

interface VoiceFlags extends InputFlags, BatchFlags, Measures, Partial<Pick<VoiceJob, 'format' | 'intervals'>> {
  tier?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('voice')
    .description('measure pitch, voice quality and formants, as a table with a row for each labelled interval')
    .argument('<input...>', 'recordings, folders of them, or - for standard input')
    .option('-o, --output <path>', 'a file, or a folder for a file a recording; by default standard output')
    .addOption(
      choiceOption(
        '--format <name>',
        "pointprocess gives the glottal pulses; by default from -o's extension, or csv",
        VOICE_FORMATS,
      ),
    )
    .option(
      '--intervals <path>',
      "a TextGrid, a folder of them, or RTTM; by default the TextGrid of a recording's name",
    )
    .option('--no-intervals', 'a row for each recording, whatever lies beside it')
    .option('--tier <name>', 'only this tier; it may be repeated. By default all interval tiers', collect)
    .option('--points <count>', 'also pitch and formants at this many times in each interval', countFlag)
    .option('--fmin <hertz>', 'the lowest pitch, as for the pitch command', numberFlag)
    .option('--fmax <hertz>', 'the highest pitch, as for the pitch command', numberFlag)
    .option(
      '--formant-ceiling <hertz>',
      'the top of five formants; 5500 by default, and 5000 suits most men',
      numberFlag,
    )
    .option('--beam', 'measure the linear beam of all microphones, in place of the best one')
    .addOption(
      choiceOption(
        '--dereverberation <when>',
        'of the beam; off by default, and auto suits running speech',
        DEREVERBERATION_MODES,
      ),
    )
    .option('--report <file>', 'also write an HTML report, or its first figure if the name ends in .svg');
  addBatchFlags(addInputFlags(command)).action(voice);
}

function collect(name: string, names: string[] = []): string[] {
  return [...names, name];
}

/** `corpus/*` also names the TextGrids, which the recordings find by themselves. */
function recordingsAmong(paths: string[]): string[] {
  const recordings = paths.filter((path) => !TEXT_GRID_FILE.test(path));
  if (recordings.length === paths.length) return paths;
  const found = new Set(recordings.flatMap((path) => findTextGrid(path) ?? []).map((path) => resolve(path)));
  const stray = paths.find((path) => TEXT_GRID_FILE.test(path) && !found.has(resolve(path)));
  if (stray) throw new Error(`${stray} lies beside no recording of its name; give it with --intervals.`);
  return recordings;
}

function checkResultName(path: string): void {
  checkTextName(path);
  // `-o *.TextGrid` would replace hours of labelling.
  if (TEXT_GRID_FILE.test(path)) throw new Error(`${path} is the name of a TextGrid; choose another for the result.`);
  if (/\.(tsv|json|xlsx?|ods)$/i.test(path)) throw new Error(`Cannot write a table as ${path}; end the name in .csv.`);
}

async function voice(paths: string[], flags: VoiceFlags): Promise<void> {
  const inputs = recordingsAmong(paths);
  const {
    points,
    fmin,
    fmax,
    formantCeiling,
    beam,
    dereverberation = beam ? 'off' : undefined,
    tier: tiers,
    output = '',
  } = flags;
  const { format = /\.pointprocess$/i.test(output) ? 'pointprocess' : 'csv' } = flags;
  // Pulses are those of the whole recording. A TextGrid only tells whose channel they come from.
  const { intervals = format === 'csv' || tiers ? undefined : false } = flags;
  checkResultName(output);
  const options = { ...(await inputSettings(flags)), points, fmin, fmax, formantCeiling, beam, dereverberation };
  const job = {
    command: 'voice',
    options,
    format,
    intervals,
    tiers,
    inputs: flags.join || inputs[0] === '-' ? inputs : undefined,
  };
  await dispatch<VoiceJob>(job, inputs, flags, [flags.array]);
}
