import { allocateChannels, type Block, checkFormat, type StreamFormat } from '../dsp/audio.ts';
import type { ByteReader } from './byte-reader.ts';
import { decodePcm, SAMPLE_BYTES, type SampleFormat, swapByteOrder } from './pcm.ts';

/** How a stream's samples are stored. */
export interface AudioFormat extends StreamFormat {
  sampleFormat: SampleFormat;
}

/** Audio that is read a block at a time. */
export interface AudioStream extends AudioFormat {
  /** Samples a channel according to the header, if it says. The blocks may hold more or fewer. */
  frameCount?: number;
  /** Where the blocks begin in the recording, if they are only a stretch of it. */
  startSeconds?: number;
  /** To be read once. Each block is overwritten by the next. */
  blocks: AsyncIterable<Block>;
}

/** An open recording. Reading its blocks to the end, or leaving the loop, closes it; so does `await using`. */
export interface AudioReader extends AudioStream, AsyncDisposable {
  /** Closes a recording whose blocks will not be read. */
  close(): Promise<void>;
}

export function closable(stream: AudioStream, close: () => Promise<void>): AudioReader {
  return { ...stream, close, [Symbol.asyncDispose]: close };
}

/** Takes a sentence about something amiss that did not stop the work. */
export type Warn = (message: string) => void;

/** What a header says of the samples that follow it. */
export interface PcmLayout extends AudioFormat {
  bigEndian?: boolean;
  /** Left out when the samples run to the end of the stream. */
  dataBytes?: number;
  /** Asked after `dataBytes`: whether what comes next is audio that the header does not count. */
  continues?: () => Promise<boolean>;
}

const BLOCK_SAMPLES = 2 ** 16;

/** Reads interleaved samples, handing on whole frames as soon as they have arrived. */
export function pcmStream(reader: ByteReader, layout: PcmLayout, warn: Warn): AudioStream {
  checkFormat(layout);
  const { sampleRate, channelCount, sampleFormat, dataBytes = Infinity } = layout;
  const frameBytes = channelCount * SAMPLE_BYTES[sampleFormat];
  const frameCount = Math.floor(dataBytes / frameBytes);
  const channels = allocateChannels(channelCount, Math.floor(BLOCK_SAMPLES / channelCount));
  let framesRead = 0;

  async function* readUpTo(lastFrame: number): AsyncGenerator<Block> {
    for (;;) {
      const wanted = Math.min(channels[0].length, lastFrame - framesRead);
      const bytes = await reader.takeUnits(frameBytes, wanted * frameBytes);
      if (bytes.length === 0) return;
      if (layout.bigEndian) swapByteOrder(bytes, sampleFormat);
      const block = channels.map((samples) => samples.subarray(0, bytes.length / frameBytes));
      decodePcm(block, bytes, sampleFormat);
      framesRead += block[0].length;
      yield block;
    }
  }

  async function* blocks(): AsyncGenerator<Block> {
    yield* readUpTo(frameCount);
    if (framesRead === frameCount && (await layout.continues?.())) yield* readUpTo(Infinity);
    if (frameCount < Infinity) reportLength(framesRead, frameCount, sampleRate, warn);
    else if ((await reader.peek(2)).length > 1) warn('The audio stops in the middle of a frame, which was left out.');
  }

  const stream = { sampleRate, channelCount, sampleFormat, blocks: blocks() };
  return frameCount < Infinity ? { ...stream, frameCount } : stream;
}

/** Warns when a stream was not as long as its header said. */
export function reportLength(framesRead: number, framesDeclared: number, sampleRate: number, warn: Warn): void {
  const [read, declared] = [framesRead, framesDeclared].map((frames) => `${(frames / sampleRate).toFixed(3)} s`);
  if (framesRead < framesDeclared)
    warn(`The audio is cut off: read ${read} of the ${declared} that its header states.`);
  if (framesRead > framesDeclared)
    warn(`The audio is longer than its header states: read all ${read}, not ${declared}.`);
}

/** The next `count` bytes, which a header cannot do without. */
export async function takeHeader(reader: ByteReader, count: number): Promise<Uint8Array> {
  const bytes = await reader.take(count);
  if (bytes.length < count) throw new Error('The file ends before its audio begins; copy or record it again.');
  return bytes.slice();
}

/** Programs that write to a pipe cannot know the size, and put a number near 2 or 4 GiB in its place. */
export function isPlaceholderSize(bytes: number): boolean {
  return bytes === 0xffffffff || (bytes >= 0x7effff00 && bytes <= 0x80000000);
}
