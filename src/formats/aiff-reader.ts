import { isPlaceholderSize, type PcmLayout, takeHeader, type Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';
import { SAMPLE_BYTES, type SampleFormat } from './pcm.ts';
import { audioContinues } from './trailing-chunks.ts';

const INTEGER_FORMATS = ['int8', 'int16', 'int24', 'int32'] as const;
const INTEGER_ENCODINGS = ['none', 'twos', 'sowt', 'in24', 'in32'];
const OTHER_ENCODINGS: Record<string, SampleFormat> = {
  'raw ': 'uint8',
  fl32: 'float32',
  fl64: 'float64',
  alaw: 'alaw',
  ulaw: 'mulaw',
};

/** Reads an AIFF or AIFF-C header up to the first sample. */
export async function readAiffHeader(reader: ByteReader, warn: Warn): Promise<PcmLayout> {
  const namesEncoding = tagAt(await takeHeader(reader, 12), 8) === 'AIFC';
  let layout: PcmLayout | undefined;
  for (;;) {
    const header = await takeHeader(reader, 8);
    const size = dataView(header).getUint32(4);
    const tag = tagAt(header, 0);
    const body = await takeHeader(reader, tag === 'SSND' ? 8 : Math.min(size, 22));
    if (tag === 'SSND') {
      if (!layout)
        throw new Error('The AIFF file describes its audio only after it; convert it to WAV, as ffmpeg can.');
      const offset = dataView(body).getUint32(0);
      await reader.skip(offset);
      if (size === 0 || isPlaceholderSize(size)) return { ...layout, dataBytes: undefined };
      // Either of the two sizes may have been left unfinished.
      const dataBytes = Math.max(layout.dataBytes ?? 0, size - 8 - offset);
      const dataEnd = reader.position + dataBytes;
      return { ...layout, dataBytes, continues: () => audioContinues(reader, dataEnd, 'big-endian', warn) };
    }
    if (tag === 'COMM' && size >= 18)
      layout = parseCommon(body, namesEncoding ? tagAt(body, 18).toLowerCase() : 'none');
    await reader.skip(size - body.length + (size % 2));
  }
}

function parseCommon(body: Uint8Array, encoding: string): PcmLayout {
  const fields = dataView(body);
  const channelCount = fields.getUint16(0);
  const sampleFormat = INTEGER_ENCODINGS.includes(encoding)
    ? INTEGER_FORMATS[Math.ceil(fields.getUint16(6) / 8) - 1]
    : OTHER_ENCODINGS[encoding];
  if (!sampleFormat) throw new Error('This AIFF encoding is not supported; convert the file to PCM, as ffmpeg can.');
  // The rate is an 80-bit float, of which the first 32 bits of the mantissa are enough.
  const sampleRate = Math.round(fields.getUint32(10) * 2 ** (fields.getUint16(8) - 16383 - 31));
  const dataBytes = fields.getUint32(2) * channelCount * SAMPLE_BYTES[sampleFormat];
  return { sampleRate, channelCount, sampleFormat, bigEndian: encoding !== 'sowt', dataBytes };
}
