import { type Command, InvalidArgumentError } from 'commander';
import type { MicrophoneArray } from '../arrays/index.ts';
import type { AudioFormat, Warn } from '../src/formats/audio-stream.ts';
import type { Stretch } from '../src/formats/excerpt.ts';
import { SAMPLE_BYTES, type SampleFormat } from '../src/formats/pcm.ts';
import { readArray } from '../src/node/read-array.ts';
import { type AudioReader, openAudio } from '../src/node/read-audio.ts';
import { channelsFlag, timeFlag } from './flags.ts';
import { findRecordings } from './folders.ts';
import { warn } from './messages.ts';

/** The flags of every command that reads a recording. */
export interface InputFlags extends Stretch {
  array?: string;
  channels?: number[];
  join?: boolean;
  raw?: AudioFormat;
}

/** What the flags mean to the library's functions. */
export interface InputSettings {
  array?: MicrophoneArray;
  channels?: number[];
}

/** ffmpeg's names, and arecord's without their underscores. The two differ only over the size of 24 bits. */
const RAW_ALIASES: Record<string, SampleFormat> = {
  u8: 'uint8',
  s8: 'int8',
  s16le: 'int16',
  s243le: 'int24',
  s24le: 'int24',
  s24_le: 'int24in32',
  s32le: 'int32',
  f32le: 'float32',
  floatle: 'float32',
  f64le: 'float64',
};

/** Adds the flags above. The command declares its own `<input...>`. */
export function addInputFlags(command: Command): Command {
  command
    .option('--array <array>', 'a preset (respeaker-usb), a shape (line:4x0.05), or a JSON, CSV or XML file')
    .option('--channels <list>', 'the channels to use, counted from 0, such as 0,2 or 1-4', channelsFlag)
    .option('--join', 'the inputs are the microphones of one recording, in order')
    .option('--raw <format:rate:channels>', 'the input is PCM with no header, such as int16:16000:6', rawFlag);
  return addStretchFlags(command);
}

export function addStretchFlags(command: Command): Command {
  return command
    .option('--start <time>', 'read from here on, such as 90 or 1:30.5; times stay those of the whole file', timeFlag)
    .option('--end <time>', 'read up to here', timeFlag);
}

/** Reads the array, if one is named. */
export async function inputSettings({ array, channels }: InputFlags): Promise<InputSettings> {
  return { array: array === undefined ? undefined : await readArray(array), channels };
}

/**
 * Opens one recording: a file, `-` for standard input, or several files or a folder with `--join`. After `--start`, a
 * command adds the reader's `startSeconds` to every time that it gives.
 */
export async function openInput(
  inputs: string | readonly string[],
  { join, raw, start, end }: InputFlags = {},
  onWarning: Warn = warn,
): Promise<AudioReader> {
  const paths = join ? findRecordings([inputs].flat(), { raw: raw !== undefined, join }, onWarning) : [inputs].flat();
  if (paths.length > 1 && !join) {
    throw new Error(`Expected one input but got ${paths.length}; add --join if they are one recording's microphones.`);
  }
  const options = { raw, start, end, onWarning };
  if (paths.length > 1) return openAudio(paths, options);
  if (paths[0] !== '-') return openAudio(paths[0], options);
  if (process.stdin.isTTY) throw new Error('Nothing is piped to standard input; pipe audio in, or name a file.');
  return openAudio(process.stdin, options);
}

function rawFlag(text: string): AudioFormat {
  const [, name = '', rate, channels] = /^(\w+):(\d+):(\d+)$/.exec(text.toLowerCase()) ?? [];
  const formats = Object.keys(SAMPLE_BYTES) as SampleFormat[];
  const alias = RAW_ALIASES[name] ?? RAW_ALIASES[name.replace('_', '')];
  const sampleFormat = formats.find((format) => format === name || format === alias);
  if (!sampleFormat) {
    throw new InvalidArgumentError(`Expected such as int16:16000:6, with a format among ${formats.join(', ')}.`);
  }
  return { sampleFormat, sampleRate: Number(rate), channelCount: Number(channels) };
}
