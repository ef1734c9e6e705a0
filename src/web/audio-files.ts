import { type AudioInput, toAudio } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { checkOptions } from '../dsp/options.ts';
import type { AudioStream, Warn } from '../formats/audio-stream.ts';
import { ByteReader } from '../formats/byte-reader.ts';
import { checkedBlocks } from '../formats/checked-blocks.ts';
import { collectAudio, type StoredAudio } from '../formats/collect-audio.ts';
import { decodeAudio } from '../formats/decode-audio.ts';
import { encodePcm, interleave, isFloat, SAMPLE_BYTES, type SampleFormat } from '../formats/pcm.ts';
import { kindOf, SIGNATURE_BYTES } from '../formats/signatures.ts';
import { MAX_WAV_BYTES, wavFormatFor, wavHeader } from '../formats/wav-header.ts';

/** How a page reads audio. */
export interface ReadOptions {
  /** Hears of a file that is cut off or longer than it says. By default that goes to the console. */
  onWarning?: Warn;
}

/** How a page writes WAV. */
export interface WavOptions {
  /** By default that of the file the audio was read from, or else `float32`. */
  sampleFormat?: SampleFormat;
  /** Hears of samples that were clipped. By default that goes to the console. */
  onWarning?: Warn;
}

/** The page has a turn after each piece. */
const CHUNK_BYTES = 2 ** 19;
/** A browser's decoder does not tell a file's own rate, and this one loses nothing of a phone's or a camera's. */
const DECODER_RATE = 48_000;

/**
 * Reads WAV, AIFF or FLAC at its own rate, with all its channels. Other kinds go to the browser's decoder, at 48 kHz.
 *
 * @example
 * const audio = await readAudio(input.files[0]);
 */
export async function readAudio(source: Blob | BufferSource, options: ReadOptions = {}): Promise<StoredAudio> {
  checkOptions('readAudio', options, { onWarning: true });
  if (!(source instanceof Blob || source instanceof ArrayBuffer || ArrayBuffer.isView(source))) {
    throw new TypeError('Expected a File, a Blob or bytes; for an address, pass await (await fetch(url)).blob().');
  }
  const blob = source instanceof Blob ? source : new Blob([source]);
  const { name = 'input' } = blob as File;
  const { onWarning = console.warn } = options;
  const warn = (message: string) => onWarning(`${name}: ${message}`);
  try {
    const reader = new ByteReader(chunksOf(blob));
    const isUnknown = blob.size > 0 && !kindOf(await reader.peek(SIGNATURE_BYTES));
    const decodeOther = () => decodeInBrowser(blob);
    return await collectAudio(await (isUnknown ? decodeOther() : decodeAudio(reader, warn, { decodeOther })));
  } catch (cause) {
    throw new Error(`${name}: ${(cause as Error).message}`, { cause });
  }
}

/**
 * A recording as a WAV file, to save, upload or play.
 *
 * @example
 * link.href = URL.createObjectURL(await writeWav(audio, { sampleFormat: 'int16' }));
 */
export async function writeWav(audio: AudioInput, options: WavOptions = {}): Promise<Blob> {
  checkOptions('writeWav', options, { sampleFormat: true, onWarning: true });
  const { sampleRate, channels } = toAudio(audio);
  const { sampleFormat: asked = (audio as StoredAudio).sampleFormat ?? 'float32', onWarning = console.warn } = options;
  checkChoice('sampleFormat', Object.keys(SAMPLE_BYTES), asked);
  const format = { sampleRate, channelCount: channels.length, sampleFormat: wavFormatFor(asked) };
  const dataBytes = channels.length * channels[0].length * SAMPLE_BYTES[format.sampleFormat];
  const parts = [wavHeader(format, channels[0].length, dataBytes > MAX_WAV_BYTES / 2)];
  for await (const block of checkedBlocks({ ...format, blocks: once(channels) }, !isFloat(asked), onWarning)) {
    parts.push(encodePcm(interleave(block), format.sampleFormat));
  }
  return new Blob([...parts, new Uint8Array(dataBytes % 2)] as BlobPart[], { type: 'audio/wav' });
}

async function* chunksOf(blob: Blob): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
    yield new Uint8Array(await blob.slice(start, start + CHUNK_BYTES).arrayBuffer());
  }
}

async function decodeInBrowser(blob: Blob): Promise<AudioStream> {
  try {
    const buffer = await new OfflineAudioContext(1, 1, DECODER_RATE).decodeAudioData(await blob.arrayBuffer());
    const { sampleRate, channels } = toAudio(buffer);
    return {
      sampleRate,
      channelCount: channels.length,
      sampleFormat: 'float32',
      frameCount: buffer.length,
      blocks: once(channels),
    };
  } catch (cause) {
    throw new Error('This is not WAV, FLAC or AIFF audio, nor any that this browser reads; convert it to WAV.', {
      cause,
    });
  }
}

async function* once<Value>(value: Value): AsyncGenerator<Value> {
  yield value;
}
