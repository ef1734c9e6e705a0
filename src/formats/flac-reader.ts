import { type Block, checkFormat } from '../dsp/audio.ts';
import { type AudioStream, reportLength, takeHeader, type Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';
import { FlacFrames } from './flac-frames.ts';

const STREAM_INFO_BYTES = 34;
const FRAME_OVERHEAD_BYTES = 256;
/** The most that STREAMINFO can state. */
const LARGEST_FRAME_BYTES = 2 ** 24;
/** ID3v1, ID3v2 and APEv2, which music players append. */
const TRAILING_TAG = /^(TAG|ID3|APET)/;

/** Opens a FLAC stream (RFC 9639), which is decoded a frame at a time. */
export async function flacStream(reader: ByteReader, warn: Warn): Promise<AudioStream> {
  const { bits, frameCount, usualFrameBytes, ...format } = await readMetadata(reader);
  checkFormat(format);

  const frames = new FlacFrames(format.channelCount, bits);

  /** A frame states no length, and a poor encoder's may be larger than its plain samples. */
  async function nextFrame() {
    for (let room = usualFrameBytes; ; room *= 2) {
      const bytes = await reader.peek(room);
      const frame = frames.decode(bytes);
      if (frame !== 'incomplete' || bytes.length < room || room > LARGEST_FRAME_BYTES) return frame;
    }
  }

  async function* blocks(): AsyncGenerator<Block> {
    let framesRead = 0;
    for (let frame = await nextFrame(); typeof frame === 'object'; frame = await nextFrame()) {
      await reader.take(frame.byteCount);
      framesRead += frame.block[0].length;
      yield frame.block;
    }
    const rest = await reader.peek(usualFrameBytes);
    const isWhole =
      rest.length === 0 || TRAILING_TAG.test(tagAt(rest, 0)) || (frameCount > 0 && framesRead >= frameCount);
    const time = `${(framesRead / format.sampleRate).toFixed(3)} s`;
    if (tagAt(rest, 0) === 'fLaC')
      warn('Another file follows the end of this one, and was left out; give each by itself.');
    else if (!isWhole && rest.length === usualFrameBytes) {
      throw new Error(`The FLAC data is damaged at ${time}; copy it again, or salvage it with ffmpeg.`);
    } else if (frameCount > 0) reportLength(framesRead, frameCount, format.sampleRate, warn);
    else if (!isWhole) warn(`The audio is cut off at ${time}.`);
  }

  const sampleFormat = bits <= 16 ? 'int16' : bits <= 24 ? 'int24' : 'int32';
  return { ...format, sampleFormat, frameCount: frameCount || undefined, blocks: blocks() };
}

/** STREAMINFO comes first, and the other blocks are passed over. */
async function readMetadata(reader: ByteReader) {
  let header = dataView(await takeHeader(reader, 8)).getUint32(4);
  const info = dataView(await takeHeader(reader, STREAM_INFO_BYTES));
  while (header >>> 31 === 0) {
    header = dataView(await takeHeader(reader, 4)).getUint32(0);
    await reader.skip(header & 0xffffff);
  }
  const fields = info.getUint32(10);
  const channelCount = ((fields >> 9) & 7) + 1;
  const bits = ((fields >> 4) & 31) + 1;
  const uncompressedBytes = Math.ceil(((info.getUint16(2) || 0xffff) * channelCount * (bits + 1)) / 8);
  return {
    sampleRate: fields >>> 12,
    channelCount,
    bits,
    frameCount: (fields & 15) * 2 ** 32 + info.getUint32(14),
    usualFrameBytes: Math.max(uncompressedBytes, info.getUint32(6) & 0xffffff) + FRAME_OVERHEAD_BYTES,
  };
}
