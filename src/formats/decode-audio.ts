import { readAiffHeader } from './aiff-reader.ts';
import { type AudioFormat, type AudioStream, pcmStream, type Warn } from './audio-stream.ts';
import { type ByteReader, tagAt } from './byte-reader.ts';
import { readWavHeader } from './wav-reader.ts';

/**
 * Tells a file's kind from its first bytes, whatever its name, and reads its header. `raw` serves where there is none.
 * A header wins over it: arecord writes one unless told not to, and taking that for samples would rotate the channels.
 */
export async function decodeAudio(reader: ByteReader, warn: Warn, raw?: AudioFormat): Promise<AudioStream> {
  const start = await reader.peek(12);
  const kind = `${tagAt(start, 0)} ${tagAt(start, 8)}`;
  if (/^(RIFF|RF64|BW64) WAVE/.test(kind)) return pcmStream(reader, await readWavHeader(reader, warn), warn);
  if (/^FORM AIF[FC]/.test(kind)) return pcmStream(reader, await readAiffHeader(reader), warn);
  if (kind.startsWith('fLaC')) return (await import('./flac-reader.ts')).flacStream(reader, warn);
  if (raw) return pcmStream(reader, raw, warn);
  if (kind.startsWith('ID3')) {
    // Music players put this tag before a FLAC stream. Its size has seven bits to the byte.
    await reader.skip(10 + start.subarray(6, 10).reduce((size, byte) => 128 * size + byte, 0));
    return decodeAudio(reader, warn);
  }
  if (start.length === 0) throw new Error('It is empty; copy or record it again.');
  throw new Error('This is not WAV, FLAC or AIFF audio; convert it, as ffmpeg can, or describe raw PCM with --raw.');
}
