import { type Command, InvalidArgumentError } from 'commander';
import type { StreamFormat } from '../../src/dsp/audio.ts';
import { parseJson } from '../../src/formats/json.ts';
import type { StoredWeights } from '../../src/nn/weights.ts';
import { readText } from '../../src/node/text-files.ts';
import { BEAMFORMERS, DEREVERBERATION_MODES } from '../../src/pipeline/front-end.ts';
import type { PitchOptions } from '../../src/pipeline/pitch.ts';
import { PITCH_METHODS } from '../../src/pipeline/pitch-chain.ts';
import { addBatchFlags, type BatchFlags } from '../batch-flags.ts';
import { choiceOption, numberFlag } from '../flags.ts';
import { addInputFlags, type InputFlags, inputSettings } from '../input.ts';
import { addPlaybackFlags, type PlaybackFlags } from '../playback.ts';

type Analysis = Pick<PitchOptions, 'method' | 'fmin' | 'fmax' | 'live' | 'beamformer' | 'dereverberation' | 'talker'>;

/** The flags that `pitch` and `enhance` share. */
export interface JobFlags extends InputFlags, BatchFlags, PlaybackFlags, Analysis {
  model?: string;
  azimuth?: number;
  elevation?: number;
  report?: string;
  capture?: StreamFormat;
  device?: string;
}

/** Those of every command that listens to the beam. */
export function addBeamFlags(command: Command): Command {
  command.argument('[input...]', 'recordings, folders of them, or - for standard input');
  addPlaybackFlags(addInputFlags(command))
    .option('--talker <number>', 'keep only this talker, counted from 0 as they first speak', numberFlag)
    .option('--azimuth <degrees>', 'keep only the talker in this direction', numberFlag)
    .option('--elevation <degrees>', 'the fixed direction, up from the x-y plane', numberFlag)
    .addOption(choiceOption('--beamformer <name>', 'how the channels are combined; mvdr by default', BEAMFORMERS))
    .addOption(
      choiceOption(
        '--dereverberation <when>',
        'auto, the default, removes echo where that helps',
        DEREVERBERATION_MODES,
      ),
    )
    .option('--model <file>', 'a speech model that you have fitted, in place of the shipped one')
    .option('--live', 'answer within 80 ms (pitch) or 32 ms (audio), instead of looking far ahead')
    .option('--capture <rate:channels>', 'record live from a sound card until Ctrl-C, such as 16000:6', captureFlag)
    .option('--device <name>', "part of the name of the card to capture; by default the system's input");
  return addBatchFlags(command);
}

/** With those of the commands that track the pitch. */
export function addJobFlags(command: Command): Command {
  return addBeamFlags(command)
    .addOption(choiceOption('--method <name>', 'the pitch estimator; robust by default', PITCH_METHODS))
    .option('--fmin <hertz>', 'the lowest pitch; 60 by default', numberFlag)
    .option('--fmax <hertz>', 'the highest pitch; 1100 by default, or 600 for a cepstral method', numberFlag)
    .option('--report <file>', 'also write an HTML report, or its first figure if the name ends in .svg')
    .option(
      '--intervals <file>',
      "a TextGrid or RTTM to show in the report; by default the TextGrid of the input's name",
    );
}

/** The library's options for the shared flags. */
export async function analysisOptions(flags: JobFlags): Promise<Omit<PitchOptions, 'preset'>> {
  const { method, fmin, fmax, beamformer, dereverberation, azimuth: azimuthDeg, elevation: elevationDeg } = flags;
  const live = Boolean(flags.live || flags.capture);
  return {
    ...(await inputSettings(flags)),
    method,
    fmin,
    fmax,
    model: flags.model === undefined ? undefined : ((await readText(flags.model, parseJson)) as StoredWeights),
    beamformer,
    dereverberation,
    azimuthDeg,
    elevationDeg,
    talker: flags.talker,
    live,
  };
}

function captureFlag(text: string): StreamFormat {
  const [, rate, channels] = /^(\d+):(\d+)$/.exec(text) ?? [];
  if (!rate) throw new InvalidArgumentError("Expected the card's sample rate and channel count, such as 16000:6.");
  return { sampleRate: Number(rate), channelCount: Number(channels) };
}
