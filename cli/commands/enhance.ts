import type { Command } from 'commander';
import { ENHANCER_PRESETS } from '../../src/enhance/presets.ts';
import { SAMPLE_BYTES, type SampleFormat } from '../../src/formats/pcm.ts';
import { readTrack } from '../../src/node/text-files.ts';
import { CONTAINERS, type Container } from '../../src/node/write-audio.ts';
import type { EnhanceOptions } from '../../src/pipeline/enhance.ts';
import { dispatch } from '../dispatch.ts';
import { choiceOption, countFlag, numberFlag } from '../flags.ts';
import { isFolder } from '../folders.ts';
import type { EnhanceJob } from '../jobs/enhance.ts';
import { addJobFlags, analysisOptions, type JobFlags } from '../jobs/flags.ts';

interface EnhanceFlags extends JobFlags, Pick<EnhanceOptions, 'preset' | 'beamOnly'> {
  pitch?: string;
  maxAttenuation?: number;
  loudness?: number;
  rate?: number;
  format?: Container;
  sampleFormat?: SampleFormat;
}

export function register(program: Command): void {
  const command = program
    .command('enhance')
    .description('turn a recording, a folder or a live stream into one clean channel')
    .requiredOption('-o, --output <path>', 'a file, a folder for a batch, or - for standard output')
    .addOption(
      choiceOption(
        '--format <name>',
        "by default from the output's extension; on a pipe, raw if the input is, or wav",
        CONTAINERS,
      ),
    )
    .addOption(choiceOption('--sample-format <name>', "by default the input's", Object.keys(SAMPLE_BYTES)))
    .addOption(choiceOption('--preset <name>', "a paper's exact method and settings", ENHANCER_PRESETS))
    .option(
      '--pitch <track>',
      "a pitch track that drives the enhancer in place of --method, or own for the enhancer's cepstral peak search",
    )
    .option('--beam-only', 'stop after the beam, as a speech recogniser may prefer')
    .option('--max-attenuation <decibels>', 'the most that is taken off the noise after the beam', numberFlag)
    .option('--loudness <lufs>', "give each talker's turn this loudness, such as -23, without clipping", numberFlag)
    .option('--rate <hertz>', "the result's sample rate; by default the input's", countFlag);
  addJobFlags(command).action(enhance);
}

async function enhance(inputs: string[], flags: EnhanceFlags): Promise<void> {
  const { output, preset, beamOnly, maxAttenuation: maxAttenuationDb, sampleFormat, raw } = flags;
  if (output === '-' && process.stdout.isTTY)
    throw new Error('Audio cannot be shown in a terminal; pipe it on, or name a file with -o.');
  const pitch: EnhanceOptions['pitch'] =
    flags.pitch === undefined || flags.pitch === 'own' ? flags.pitch : await readTrack(flags.pitch);
  if (typeof pitch === 'object' && !flags.join && (inputs.length > 1 || inputs.some(isFolder))) {
    throw new Error('--pitch is the track of one recording; give one input.');
  }
  const options = {
    ...(await analysisOptions(flags)),
    preset,
    beamOnly,
    maxAttenuationDb,
    pitch,
    loudnessLufs: flags.loudness,
    outputRate: flags.rate,
  };
  const container = flags.format ?? (raw && output === '-' ? 'raw' : undefined);
  await dispatch<EnhanceJob>({ command: 'enhance', options, container, sampleFormat }, inputs, flags, [
    flags.array,
    flags.pitch,
  ]);
}
