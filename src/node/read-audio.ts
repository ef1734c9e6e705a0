import { fstatSync, readSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Block } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { type AudioFormat, type AudioReader, type AudioStream, closable, type Warn } from '../formats/audio-stream.ts';
import { ByteReader } from '../formats/byte-reader.ts';
import { collectAudio, type StoredAudio } from '../formats/collect-audio.ts';
import { decodeAudio } from '../formats/decode-audio.ts';
import { checkStretch, excerpt, type Stretch } from '../formats/excerpt.ts';
import { SAMPLE_BYTES } from '../formats/pcm.ts';
import { aboutFile, FileError } from './errors.ts';
import { joinStreams } from './join-streams.ts';
import { systemPath } from './system-path.ts';

/** A file's path, a stream of its bytes such as `process.stdin`, or several paths with one microphone in each. */
export type AudioSource = string | AsyncIterable<Uint8Array> | readonly string[];

/** How to read audio. */
export interface ReadOptions extends Stretch {
  /** Describes interleaved little-endian samples that have no header. */
  raw?: AudioFormat;
  /** Hears of a file that is cut off or longer than it says. The default is `process.emitWarning`. */
  onWarning?: Warn;
}

export { type AudioReader, collectAudio, type StoredAudio };

const READ_OPTION_NAMES: OptionNames<ReadOptions> = { raw: true, start: true, end: true, onWarning: true };
const CHUNK_BYTES = 2 ** 17;

/** Opens a recording of any length, to be read in flat memory. Kinds other than WAV, FLAC, AIFF and raw need ffmpeg. */
export async function openAudio(source: AudioSource, options: ReadOptions = {}): Promise<AudioReader> {
  checkOptions('openAudio', options, READ_OPTION_NAMES);
  const { raw, start, end, onWarning = (message) => process.emitWarning(message) } = options;
  checkStretch({ start, end });
  if (raw !== undefined) checkChoice('raw.sampleFormat', Object.keys(SAMPLE_BYTES), String(raw?.sampleFormat));
  if (typeof source !== 'string' && !(Symbol.asyncIterator in source)) {
    return excerpt(await joinStreams(source, (path) => openAudio(path, { raw, onWarning })), { start, end });
  }
  const name = typeof source === 'string' ? source : 'input';
  const warn = (message: string) => onWarning(`${name}: ${message}`);
  const chunks = (typeof source === 'string' ? fileChunks(source) : source)[Symbol.asyncIterator]();
  const reader = new ByteReader(chunks);
  const opened = new AsyncDisposableStack();
  opened.defer(async () => void (await chunks.return?.()));
  const close = () => opened.disposeAsync();

  async function* closing(blocks: AsyncIterable<Block>): AsyncGenerator<Block> {
    try {
      yield* blocks;
    } catch (error) {
      throw new FileError(name, error);
    } finally {
      await close();
    }
  }

  async function decodeOther(kind: string): Promise<AudioStream> {
    const { openWithFfmpeg } = await import('./ffmpeg.ts');
    const isFile = typeof source === 'string' && statSync(systemPath(source)).isFile();
    return opened.use(await openWithFfmpeg(isFile ? source : reader, kind, warn));
  }

  try {
    const whole = await aboutFile(name, () => decodeAudio(reader, warn, { raw, decodeOther }));
    const stream = excerpt(whole, { start, end });
    return closable({ ...stream, blocks: closing(stream.blocks) }, close);
  } catch (error) {
    await close();
    throw error;
  }
}

/** Reads a whole recording into memory, at its own sample rate. */
export async function readAudio(source: AudioSource, options: ReadOptions = {}): Promise<StoredAudio> {
  checkOptions('readAudio', options, READ_OPTION_NAMES);
  return collectAudio(await openAudio(source, options));
}

async function* fileChunks(path: string): AsyncGenerator<Uint8Array> {
  await using file = await open(systemPath(path));
  const buffer = new Uint8Array(CHUNK_BYTES);
  // A file answers sooner than a thread can be woken to ask it. A named pipe may take any time.
  const isPrompt = fstatSync(file.fd).isFile();
  for (;;) {
    const count = isPrompt ? readSync(file.fd, buffer) : (await file.read(buffer)).bytesRead;
    if (count === 0) return;
    yield buffer.subarray(0, count);
    await new Promise(setImmediate);
  }
}
