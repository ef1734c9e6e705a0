/** A recording: one array of samples a channel, with full scale at ±1. */
export interface Audio {
  sampleRate: number;
  channels: Float32Array[];
}

/** The part of Web Audio's `AudioBuffer` that is read. */
export interface AudioBufferLike {
  readonly sampleRate: number;
  readonly numberOfChannels: number;
  getChannelData(channel: number): Float32Array;
}

/** What the one-call functions take. */
export type AudioInput = Audio | AudioBufferLike;

/** A stretch of a stream: equally many samples of each channel. */
export type Block = readonly Float32Array[];

/** What a stream's stages must know before its first sample. */
export interface StreamFormat {
  /** Hertz, from 8,000 to 192,000. */
  sampleRate: number;
  /** From 1 to 128. */
  channelCount: number;
}

/** Longer blocks are cut, which bounds a stage's buffers, and how far one branch of a pipeline runs ahead of another. */
export const MAX_BLOCK_LENGTH = 16_384;
export const MAX_CHANNELS = 128;
export const MIN_SAMPLE_RATE = 8_000;
export const MAX_SAMPLE_RATE = 192_000;

export function checkFormat({ sampleRate, channelCount }: StreamFormat): void {
  if (!Number.isInteger(channelCount) || channelCount < 1 || channelCount > MAX_CHANNELS) {
    const hint = channelCount > MAX_CHANNELS ? '; check whether samples and channels are transposed' : '';
    throw new RangeError(`Expected 1 to ${MAX_CHANNELS} channels, but got ${channelCount}${hint}.`);
  }
  if (!Number.isInteger(sampleRate) || sampleRate < MIN_SAMPLE_RATE || sampleRate > MAX_SAMPLE_RATE) {
    throw new RangeError(
      `Expected a sample rate in whole hertz from ${MIN_SAMPLE_RATE} to ${MAX_SAMPLE_RATE}, but got ${sampleRate}.`,
    );
  }
}

/** How each kind of integer samples is brought to ±1. */
const TO_FULL_SCALE: Record<string, string> = {
  Int8Array: 'sample / 128',
  Int16Array: 'sample / 32768',
  Int32Array: 'sample / 2 ** 31',
};

export function checkBlock(block: Block, channelCount: number): void {
  if (!Array.isArray(block)) throw new TypeError('Expected a block as an array with a Float32Array for each channel.');
  if (block.length !== channelCount) {
    throw new RangeError(`Expected ${channelCount} channels, one Float32Array each, but got ${block.length}.`);
  }
  for (let channel = 0; channel < channelCount; channel++) {
    const kind: string | undefined = block[channel]?.[Symbol.toStringTag];
    if (kind !== 'Float32Array') {
      const scaling = kind && kind in TO_FULL_SCALE ? `, (sample) => ${TO_FULL_SCALE[kind]}` : '';
      throw new TypeError(
        `Expected channel ${channel} to be a Float32Array with full scale at ±1; convert it with Float32Array.from(samples${scaling}).`,
      );
    }
    if (block[channel].length !== block[0].length) {
      throw new RangeError(
        `Channels must be equally long, but channel 0 has ${block[0].length} samples and channel ${channel} has ${block[channel].length}.`,
      );
    }
  }
}

/** Checks a user's recording against the limits and gives it one shape, without copying samples. */
export function toAudio(input: AudioInput): Audio {
  const isBuffer = typeof input === 'object' && input !== null && 'getChannelData' in input;
  if (!isBuffer && !Array.isArray(input?.channels)) {
    throw new TypeError('Expected audio as { sampleRate, channels: Float32Array[] } or as an AudioBuffer.');
  }
  const channels = isBuffer
    ? Array.from({ length: input.numberOfChannels }, (_, channel) => input.getChannelData(channel))
    : input.channels;
  checkFormat({ sampleRate: input.sampleRate, channelCount: channels.length });
  checkBlock(channels, channels.length);
  return { sampleRate: input.sampleRate, channels };
}

export function allocateChannels(channelCount: number, length: number): Float32Array[] {
  return Array.from({ length: channelCount }, () => new Float32Array(length));
}

/** Copies `count` samples of each channel. A block that is taken whole costs no allocation. */
export function copyBlock(target: Block, targetStart: number, source: Block, sourceStart: number, count: number): void {
  for (let channel = 0; channel < target.length; channel++) {
    const samples = source[channel];
    const part = count === samples.length ? samples : samples.subarray(sourceStart, sourceStart + count);
    target[channel].set(part, targetStart);
  }
}

/** A block in pieces of at most `MAX_BLOCK_LENGTH`. */
export function* cutBlock(block: Block): Generator<Block> {
  for (let start = 0; start < block[0].length; start += MAX_BLOCK_LENGTH) {
    yield block.map((samples) => samples.subarray(start, start + MAX_BLOCK_LENGTH));
  }
}

/** Multiplies in place. */
export function scale(channels: Block, factor: number): void {
  for (const samples of channels) {
    for (let index = 0; index < samples.length; index++) samples[index] *= factor;
  }
}
