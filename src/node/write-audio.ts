import { extname } from 'node:path';
import { type AudioInput, checkFormat, toAudio } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import type { AudioFormat, AudioStream, Warn } from '../formats/audio-stream.ts';
import { BLOCK_SAMPLES, checkedBlocks } from '../formats/checked-blocks.ts';
import { encodePcm, interleave, isFloat, SAMPLE_BYTES, type SampleFormat } from '../formats/pcm.ts';
import { SOFTWARE } from '../formats/signatures.ts';
import { MAX_WAV_BYTES, wavFormatFor, wavHeader } from '../formats/wav-header.ts';
import { type Destination, type Output, pathOf, type Target, withOutput } from './output.ts';

/** The kinds of audio file that are written. `raw` is interleaved little-endian samples with no header. */
export const CONTAINERS = ['wav', 'flac', 'raw'] as const;
/** The kind of file that holds the samples. */
export type Container = (typeof CONTAINERS)[number];

/** How to write audio. */
export interface WriteOptions {
  /** By default from the file's extension, and `wav` for a stream. */
  container?: Container;
  /** By default that of the file the audio was read from, or else `float32`. FLAC takes the nearer of 16 and 24 bits. */
  sampleFormat?: SampleFormat;
  /** Hears of samples that were clipped. The default is `process.emitWarning`. */
  onWarning?: Warn;
}

const WRITE_OPTION_NAMES: OptionNames<WriteOptions> = { container: true, sampleFormat: true, onWarning: true };
const EXTENSIONS: Record<string, Container> = {
  '': 'wav',
  '.wav': 'wav',
  '.flac': 'flac',
  '.raw': 'raw',
  '.pcm': 'raw',
};

/** Writes a recording as WAV, FLAC or raw PCM. A file appears whole or not at all. */
export async function writeAudio(
  destination: Destination,
  input: AudioInput,
  options: WriteOptions = {},
): Promise<void> {
  checkOptions('writeAudio', options, WRITE_OPTION_NAMES);
  const { sampleRate, channels } = toAudio(input);
  const { sampleFormat = 'float32' } = input as Partial<AudioFormat>;
  async function* blocks() {
    yield channels;
  }
  const format = { sampleRate, channelCount: channels.length, sampleFormat, frameCount: channels[0].length };
  await writeAudioStream(destination, { ...format, blocks: blocks() }, options);
}

/** Writes blocks as they come, in flat memory. WAV becomes RF64 past 4 GiB. */
export async function writeAudioStream(
  destination: Target,
  stream: AudioStream,
  options: WriteOptions = {},
): Promise<void> {
  checkOptions('writeAudioStream', options, WRITE_OPTION_NAMES);
  const { container = containerOf(destination), onWarning = (message) => process.emitWarning(message) } = options;
  const asked = options.sampleFormat ?? stream.sampleFormat;
  checkFormat(stream);
  checkChoice('container', CONTAINERS, container);
  checkChoice('sampleFormat', Object.keys(SAMPLE_BYTES), asked);
  const sampleFormat = container === 'wav' ? wavFormatFor(asked) : asked;
  const blocks = checkedBlocks(stream, container === 'flac' || !isFloat(sampleFormat), onWarning);
  const write =
    container === 'flac'
      ? (await import('./flac-writer.ts')).writeFlac
      : { wav: writeWav, raw: writeSamples }[container];
  await withOutput<unknown>(destination, (output) => write(output, { ...stream, sampleFormat, blocks }));
}

/** The kind of file that a destination's name asks for. */
function containerOf(destination: Target): Container {
  const path = pathOf(destination) ?? '';
  const container = EXTENSIONS[extname(path).toLowerCase()];
  if (!container) throw new Error(`Cannot write audio as ${path}; end the name in .wav, .flac or .raw.`);
  return container;
}

/** Returns how many frames it wrote. */
async function writeSamples(output: Output, { blocks, sampleFormat }: AudioStream): Promise<number> {
  const room = new Uint8Array(BLOCK_SAMPLES * SAMPLE_BYTES[sampleFormat] + 1);
  let frameCount = 0;
  for await (const block of blocks) {
    await output.write(encodePcm(interleave(block), sampleFormat, room));
    frameCount += block[0].length;
  }
  return frameCount;
}

async function writeWav(output: Output, stream: AudioStream): Promise<void> {
  const frameBytes = stream.channelCount * SAMPLE_BYTES[stream.sampleFormat];
  const mayBeLong = output.overwrite !== undefined && (stream.frameCount ?? Infinity) * frameBytes > MAX_WAV_BYTES / 2;
  // Many a program at the end of a pipe skips 44 bytes and takes the rest for samples, so only a file gets the tag.
  const header = (frameCount: number) => wavHeader(stream, frameCount, mayBeLong, output.overwrite && SOFTWARE);
  await output.write(header(Infinity));
  const frameCount = await writeSamples(output, stream);
  if (!output.overwrite) return;
  if ((frameCount * frameBytes) % 2 === 1) await output.write(new Uint8Array(1));
  await output.overwrite(header(frameCount), 0);
}
