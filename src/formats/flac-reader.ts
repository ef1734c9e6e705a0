import { FLACDecoder } from '@wasm-audio-decoders/flac';
import { type Block, checkFormat } from '../dsp/audio.ts';
import { type AudioStream, reportLength, takeHeader, type Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';
import { flacFrames } from './flac-frames.ts';

const STREAM_INFO_BYTES = 34;
const FRAME_OVERHEAD_BYTES = 256;

/** Opens a FLAC stream (RFC 9639), which is decoded a frame at a time. */
export async function flacStream(reader: ByteReader, warn: Warn): Promise<AudioStream> {
  const { bits, frameCount, maxFrameBytes, ...format } = await readMetadata(reader);
  checkFormat(format);

  async function* blocks(): AsyncGenerator<Block> {
    const decoder = new FLACDecoder();
    await decoder.ready;
    let framesRead = 0;
    const position = () => `${(framesRead / format.sampleRate).toFixed(3)} s`;
    const damage = () =>
      new Error(`The FLAC data is damaged at ${position()}; copy it again, or salvage it with ffmpeg.`);
    try {
      for await (const frame of flacFrames(reader, maxFrameBytes)) {
        const { channelData, samplesDecoded, errors } = await decoder.decodeFrames([frame]);
        if (channelData.length !== format.channelCount || errors.length > 0) throw damage();
        framesRead += samplesDecoded;
        for (const samples of channelData) rescale(samples, bits);
        yield channelData;
      }
    } finally {
      decoder.free();
    }
    const rest = await reader.peek(maxFrameBytes);
    if (rest.length === maxFrameBytes) throw damage();
    if (frameCount) reportLength(framesRead, frameCount, format.sampleRate, warn);
    else if (rest.length > 0 && !tagAt(rest, 0).startsWith('TAG')) warn(`The audio is cut off at ${position()}.`);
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
    maxFrameBytes: Math.max(uncompressedBytes, info.getUint32(6) & 0xffffff) + FRAME_OVERHEAD_BYTES,
  };
}

/** The decoder divides by the largest sample. Dividing by the next power of two gives what a WAV file would. */
function rescale(samples: Float32Array, bits: number): void {
  const fullScale = 2 ** (bits - 1);
  const step = 1 / fullScale;
  for (let i = 0; i < samples.length; i++) samples[i] = Math.floor(samples[i] * (fullScale - 1) + 0.5) * step;
}
