import type { Command } from 'commander';
import { dispatch } from '../dispatch.ts';
import { choiceOption, numberFlag } from '../flags.ts';
import { addBeamFlags, analysisOptions, type JobFlags } from '../jobs/flags.ts';
import { SPEECH_EXTENSIONS, type SpeechJob } from '../jobs/speech.ts';
import { checkTextName } from '../output.ts';

interface SpeechFlags extends JobFlags, Partial<Pick<SpeechJob, 'format'>> {
  padding?: number;
  minSpeech?: number;
  minPause?: number;
}

const FORMATS = Object.keys(SPEECH_EXTENSIONS) as SpeechJob['format'][];

export function register(program: Command): void {
  const command = program
    .command('speech')
    .description('find the stretches of speech in a recording, a folder or a live stream')
    .option('-o, --output <path>', 'a file, or a folder for a batch; by default standard output')
    .addOption(choiceOption('--format <name>', "by default from the output's extension, or csv", FORMATS))
    .option('--padding <seconds>', 'added at both ends of a stretch; 0.03 by default', numberFlag)
    .option('--min-speech <seconds>', 'shorter speech is dropped; 0.1 by default', numberFlag)
    .option('--min-pause <seconds>', 'a shorter pause does not end a stretch; 0.3 by default', numberFlag);
  addBeamFlags(command).action(speech);
}

async function speech(inputs: string[], flags: SpeechFlags): Promise<void> {
  const { output = '', padding: paddingSeconds, minSpeech: minSpeechSeconds, minPause: minPauseSeconds } = flags;
  const { format = FORMATS.find((name) => output.toLowerCase().endsWith(`.${name}`)) ?? 'csv' } = flags;
  checkTextName(output);
  const options = { ...(await analysisOptions(flags)), paddingSeconds, minSpeechSeconds, minPauseSeconds };
  await dispatch<SpeechJob>({ command: 'speech', options, format }, inputs, flags, [flags.array, flags.model]);
}
