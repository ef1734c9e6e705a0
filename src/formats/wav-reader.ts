import { type AudioFormat, isPlaceholderSize, type PcmLayout, takeHeader, type Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';
import { SAMPLE_BYTES, type SampleFormat } from './pcm.ts';

/** The number by which a WAV header names each sample format. */
export const WAV_CODES: Partial<Record<SampleFormat, number>> = {
  uint8: 1,
  int16: 1,
  int24: 1,
  int32: 1,
  float32: 3,
  float64: 3,
  alaw: 6,
  mulaw: 7,
};

/** This code says that the true one follows, at the start of a GUID. */
export const EXTENSIBLE = 0xfffe;

const MAX_METADATA_BYTES = 2 ** 24;
const ID3V1_BYTES = 128;

/** Reads a WAV, RF64 or BW64 header up to the first sample. */
export async function readWavHeader(reader: ByteReader, warn: Warn): Promise<PcmLayout> {
  const riffEnd = 8 + dataView(await takeHeader(reader, 12)).getUint32(4, true);
  let format: AudioFormat | undefined;
  let longSize: number | undefined;
  for (;;) {
    const header = await takeHeader(reader, 8);
    const size = dataView(header).getUint32(4, true);
    const tag = tagAt(header, 0);
    if (tag === 'data') {
      if (!format) throw new Error('The WAV header does not describe its audio; export the file again.');
      if (longSize === undefined && isPlaceholderSize(size) && riffEnd <= reader.position + size + 1) return format;
      // RF64 on a pipe leaves its long size at zero.
      if (longSize === 0 && (await reader.peek(1)).length > 0 && (await metadataAhead(reader, 0)) === 0) return format;
      const dataBytes = size === 0xffffffff ? (longSize ?? size) : size;
      const dataEnd = reader.position + dataBytes;
      return { ...format, dataBytes, continues: () => audioContinues(reader, dataEnd, warn) };
    }
    const body = dataView(await takeHeader(reader, Math.min(size, 40)));
    if (tag === 'fmt ' && size >= 16) format = parseFormat(body);
    if (tag === 'ds64' && size >= 16) longSize = Number(body.getBigUint64(8, true));
    await reader.skip(size - body.byteLength);
    // Chunks of odd size should be padded with a zero, but not every program does it.
    if (size % 2 === 1 && !/^[a-z]/i.test(tagAt(await reader.peek(1), 0))) await reader.skip(1);
  }
}

function parseFormat(body: DataView): AudioFormat {
  const statedCode = body.getUint16(0, true);
  const code = statedCode === EXTENSIBLE && body.byteLength >= 26 ? body.getUint16(24, true) : statedCode;
  const channelCount = body.getUint16(2, true);
  const bits = body.getUint16(14, true);
  const sampleFormat = (Object.keys(WAV_CODES) as SampleFormat[]).find(
    (name) => WAV_CODES[name] === code && SAMPLE_BYTES[name] === Math.ceil(bits / 8),
  );
  if (!sampleFormat) {
    throw new Error(`WAV encoding ${code} with ${bits} bits is not supported; convert the file to PCM, as ffmpeg can.`);
  }
  if (body.getUint16(12, true) > channelCount * SAMPLE_BYTES[sampleFormat] && channelCount > 0) {
    throw new Error(`The WAV header's frame size does not fit its ${bits}-bit samples; export the file again.`);
  }
  return { sampleRate: body.getUint32(4, true), channelCount, sampleFormat };
}

/** A recorder that loses power leaves a size that is too small. Metadata may follow the samples too, and is not audio. */
async function audioContinues(reader: ByteReader, dataEnd: number, warn: Warn): Promise<boolean> {
  const unread = dataEnd - reader.position;
  if ((await reader.peek(unread + 8)).length < unread + 8) return false;
  for (const gap of [unread + (dataEnd % 2), unread]) {
    if ((await metadataAhead(reader, gap)) === 0) continue;
    await reader.skip(gap);
    await skipMetadata(reader, warn);
    return false;
  }
  return true;
}

async function skipMetadata(reader: ByteReader, warn: Warn): Promise<void> {
  for (;;) {
    if ((await reader.peek(1))[0] === 0) await reader.skip(1);
    const next = await reader.peek(8);
    if (next.length < 8 || next.every((byte) => byte === 0)) return;
    const size = tagAt(next, 0) === 'RIFF' ? 0 : await metadataAhead(reader, 0);
    if (size === 0)
      return warn('More data follows the end of the WAV file, and was left out; give each file by itself.');
    await reader.skip(size);
  }
}

/** The length of the chunk or tag that starts `gap` bytes on, or 0 if those bytes look like samples. */
async function metadataAhead(reader: ByteReader, gap: number): Promise<number> {
  const header = (await reader.peek(gap + 8)).subarray(gap);
  if (header.length < 8) return 0;
  const [tag, size] = [tagAt(header, 0), dataView(header).getUint32(4, true)];
  if (tag === 'RIFF' || (tag.startsWith('ID3') && header[4] === 0)) return Infinity;
  if (tag.startsWith('TAG') && (await reader.peek(gap + ID3V1_BYTES + 1)).length === gap + ID3V1_BYTES) return Infinity;
  return /^[\w ]{4}$/.test(tag) && size < MAX_METADATA_BYTES ? 8 + size : 0;
}
