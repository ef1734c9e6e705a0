import { readAiffHeader } from './aiff-reader.ts';
import { type AudioFormat, type AudioStream, pcmStream, type Warn } from './audio-stream.ts';
import type { ByteReader } from './byte-reader.ts';
import { kindOf, SIGNATURE_BYTES } from './signatures.ts';
import { readWavHeader } from './wav-reader.ts';

export interface DecodeOptions {
  /** Serves where there is no header. */
  raw?: AudioFormat;
  /** Takes over for the kinds that are not read here, such as `mp3`. */
  decodeOther?(kind: string): Promise<AudioStream>;
}

/** Enough to tell WAV, AIFF and FLAC. A live pipe is not kept waiting for more. */
const PLAIN_SIGNATURE_BYTES = 12;

/**
 * Tells a file's kind from its first bytes, whatever its name, and reads its header. A header wins over `raw`: arecord
 * writes one unless told not to, and taking that for samples would rotate the channels.
 */
export async function decodeAudio(reader: ByteReader, warn: Warn, options: DecodeOptions = {}): Promise<AudioStream> {
  const { raw, decodeOther } = options;
  const start = await reader.peek(PLAIN_SIGNATURE_BYTES);
  const kind = kindOf(start);
  if (kind === 'wav') return pcmStream(reader, await readWavHeader(reader, warn), warn);
  if (kind === 'aiff') return pcmStream(reader, await readAiffHeader(reader, warn), warn);
  if (kind === 'flac') return (await import('./flac-reader.ts')).flacStream(reader, warn);
  if (raw) return pcmStream(reader, raw, warn);
  if (kind === 'id3') {
    // Music players put this tag before MP3 and FLAC. Its size has seven bits to the byte, and zeros may follow it.
    await reader.skip(10 + start.subarray(6, 10).reduce((size, byte) => 128 * size + byte, 0));
    while ((await reader.peek(1))[0] === 0) await reader.skip(1);
    return decodeAudio(reader, warn, options);
  }
  if (start.length === 0) throw new Error('It is empty; copy or record it again.');
  const other = kindOf(await reader.peek(SIGNATURE_BYTES));
  if (other && decodeOther) return decodeOther(other);
  const known = decodeOther ? ", nor a phone's or a camera's file" : '';
  throw new Error(`This is not WAV, FLAC or AIFF audio${known}; convert it to WAV, or describe raw PCM with --raw.`);
}
