import { type AudioFormat, isPlaceholderSize, type PcmLayout, takeHeader, type Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';
import { SAMPLE_BYTES, type SampleFormat } from './pcm.ts';
import { audioContinues, metadataAhead } from './trailing-chunks.ts';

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
      if (
        longSize === 0 &&
        (await reader.peek(1)).length > 0 &&
        (await metadataAhead(reader, 0, 'little-endian')) === 0
      )
        return format;
      const dataBytes = size === 0xffffffff ? (longSize ?? size) : size;
      const dataEnd = reader.position + dataBytes;
      return { ...format, dataBytes, continues: () => audioContinues(reader, dataEnd, 'little-endian', warn) };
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
