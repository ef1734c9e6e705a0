import type { Command } from 'commander';
import { inertText, voiceTableHead, voiceTableLines } from '../../src/formats/voice-table.ts';
import { withOutput } from '../../src/node/output.ts';
import { checkVoiceOptions, type VoiceOptions, type VoiceRow } from '../../src/pipeline/voice.ts';
import { countFlag, numberFlag } from '../flags.ts';
import { addInputFlags, inputSettings } from '../input.ts';
import { readTiers } from '../intervals.ts';
import { reportError, warn } from '../messages.ts';
import { checkTextName, destinationOf, protectInputs } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { measureTake } from '../voice/measure.ts';
import { planTakes, type Take, type TakeFlags } from '../voice/takes.ts';

interface VoiceFlags extends TakeFlags, Pick<VoiceOptions, 'points' | 'fmin' | 'fmax' | 'formantCeiling' | 'beam'> {
  tier?: string[];
  output?: string;
}

export function register(program: Command): void {
  const command = program
    .command('voice')
    .description('measure pitch, voice quality and formants, as a table with a row for each labelled interval')
    .argument('<input...>', 'recordings, folders of them, or - for standard input')
    .option('-o, --output <path>', 'a CSV file; by default standard output')
    .option(
      '--intervals <path>',
      "a TextGrid, a folder of them, or RTTM; by default the TextGrid of a recording's name",
    )
    .option('--no-intervals', 'a row for each recording, whatever lies beside it')
    .option('--tier <name>', 'only this tier, and any others that are named so; by default all interval tiers', collect)
    .option('--points <count>', 'also pitch and formants at this many times in each interval', countFlag)
    .option('--fmin <hertz>', 'the lowest pitch, as for the pitch command', numberFlag)
    .option('--fmax <hertz>', 'the highest pitch, as for the pitch command', numberFlag)
    .option(
      '--formant-ceiling <hertz>',
      'the top of five formants; 5500 by default, and 5000 suits most men',
      numberFlag,
    )
    .option('--beam', 'measure the linear beam of all microphones, in place of the best one')
    .option('--pulses <path>', 'also write the glottal pulses as a Praat PointProcess; a folder for a batch');
  addInputFlags(command).action(voice);
}

function collect(name: string, names: string[] = []): string[] {
  return [...names, name];
}

async function voice(inputs: string[], flags: VoiceFlags): Promise<void> {
  const { points = 0, fmin, fmax, formantCeiling, beam, output } = flags;
  const options = { ...(await inputSettings(flags)), points, fmin, fmax, formantCeiling, beam };
  checkVoiceOptions(options);
  const takes = planTakes(inputs, flags);
  const outputs = [output ?? '-', ...takes.map(({ pulses }) => pulses)];
  for (const path of outputs) checkResultName(path);
  protectInputs([flags.array, ...takes.flatMap(({ paths, intervals }) => [...paths, intervals])], outputs);
  const needsIntervals = Boolean(flags.tier ?? flags.intervals);
  const mayHaveIntervals = takes.some(({ intervals }) => intervals);

  async function rowsOf(take: Take): Promise<VoiceRow[]> {
    if (!take.intervals && needsIntervals)
      throw new Error(`${take.name}: Found no TextGrid of the same name; name one with --intervals.`);
    if (!take.intervals && mayHaveIntervals)
      warn(`${take.name}: Found no TextGrid of the same name, so its row is for all of it.`);
    const tiers = take.intervals === undefined ? undefined : await readTiers(take.intervals, flags.tier);
    const rows = await measureTake(take, { ...options, tiers }, flags);
    const changed = rows.find(({ label }) => inertText(label) !== label);
    if (changed)
      warn(
        `${take.name}: Labels such as ${JSON.stringify(changed.label)} get an apostrophe, or a spreadsheet would run them.`,
      );
    return rows;
  }

  await withOutput(destinationOf(output), async (table) => {
    const bar = takes.length > 1 ? await startProgressBar(takes.length, 'recordings') : undefined;
    let measured = 0;
    try {
      for (const take of takes) {
        // One bad recording does not cost a batch the others' rows.
        const rows = await (takes.length > 1 ? rowsOf(take).catch(reportError) : rowsOf(take));
        bar?.increment();
        if (!rows) continue;
        const head = measured++ === 0 ? voiceTableHead(points) : '';
        await table.write(Buffer.from(head + voiceTableLines(take.name, rows)));
      }
    } finally {
      bar?.stop();
    }
    if (measured === 0) throw new Error('No recording could be measured.');
    if (measured < takes.length) warn(`The table lacks ${takes.length - measured} of ${takes.length} recordings.`);
  });
}

/** `-o *.TextGrid` would replace hours of labelling. */
function checkResultName(path = ''): void {
  checkTextName(path);
  if (/\.textgrid$/i.test(path)) throw new Error(`${path} is the name of a TextGrid; choose another for the result.`);
}
