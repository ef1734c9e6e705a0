import { join } from 'node:path';
import type { Command } from 'commander';
import type { Turn } from '../../src/masks/turns.ts';
import { DEREVERBERATION_MODES } from '../../src/pipeline/front-end.ts';
import { addBatchFlags } from '../batch-flags.ts';
import { dispatch } from '../dispatch.ts';
import { choiceOption, countFlag, numberFlag } from '../flags.ts';
import { AUDIO_FILE, isFolder } from '../folders.ts';
import { addInputFlags, inputSettings } from '../input.ts';
import { readTiers } from '../intervals.ts';
import type { JobFlags } from '../jobs/flags.ts';
import type { SeparateJob } from '../jobs/separate.ts';
import { INDEX_NAME } from '../jobs/talker-folder.ts';
import { addPlaybackFlags } from '../playback.ts';

interface SeparateFlags extends JobFlags {
  output: string;
  count?: number;
  turns?: string;
  beamOnly?: boolean;
  maxAttenuation?: number;
}

export function register(program: Command): void {
  const command = program
    .command('separate')
    .description("find who spoke when, with each talker's voice and pitch")
    .argument('<input...>', 'recordings, folders of them, or - for standard input')
    .requiredOption('-o, --output <folder>', 'for the results; in a batch, each recording gets a folder in it')
    .option('--count <talkers>', 'how many talk, from 1 to 8; by default they are counted', countFlag)
    .option('--turns <file>', 'corrected turns, as RTTM or TextGrid, which guide the separation and name the talkers')
    .option('--beam-only', 'stop after the beams, as a speech recogniser may prefer')
    .option('--max-attenuation <decibels>', 'the most that is taken off the noise after the beams', numberFlag)
    .addOption(
      choiceOption('--dereverberation <when>', 'auto, the default, acts where that helps', DEREVERBERATION_MODES),
    )
    .option('--fmin <hertz>', 'the lowest pitch', numberFlag)
    .option('--fmax <hertz>', 'the highest pitch', numberFlag)
    .option('--report <file>', 'also write an HTML report, with the turns and a player for each talker');
  addBatchFlags(addPlaybackFlags(addInputFlags(command))).action(separate);
}

async function separate(inputs: string[], flags: SeparateFlags): Promise<void> {
  const { output, count, beamOnly, maxAttenuation: maxAttenuationDb, dereverberation, fmin, fmax } = flags;
  if (output === '-' || (AUDIO_FILE.test(output) && !isFolder(output))) {
    throw new Error('There are several files for each talker; name a folder with -o.');
  }
  const isOne = flags.join || (inputs.length === 1 && !isFolder(inputs[0]) && !flags.shard);
  if (flags.turns !== undefined && !isOne) throw new Error('--turns are those of one recording; give one input.');
  const turns = flags.turns === undefined ? undefined : await readTurns(flags.turns);
  const options = {
    ...(await inputSettings(flags)),
    count,
    turns,
    beamOnly,
    maxAttenuationDb,
    dereverberation,
    fmin,
    fmax,
  };
  const job: SeparateJob = { command: 'separate', options, turnsPath: flags.turns };
  await dispatch(job, inputs, { ...flags, output: isOne ? join(output, INDEX_NAME) : output }, [
    flags.array,
    flags.turns,
  ]);
}

/** A tier is a talker. Where there is only one tier and its labels differ, they are the names. */
async function readTurns(path: string): Promise<Turn[]> {
  const tiers = (await readTiers(path)).map(({ name, intervals }) => ({
    name,
    intervals: intervals.filter(({ label, start, end }) => label.trim() !== '' && end > start),
  }));
  const isByLabel = tiers.length === 1 && new Set(tiers[0].intervals.map(({ label }) => label.trim())).size > 1;
  const turns = tiers.flatMap(({ name, intervals }) =>
    intervals.map(({ label, start, end }) => ({ name: (isByLabel ? label : name).trim(), start, end })),
  );
  if (turns.length === 0) throw new Error(`${path} holds no turns; label the intervals in which each talker speaks.`);
  return turns;
}
