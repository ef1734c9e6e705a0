import { customArray, type MicrophoneArray } from '../../arrays/index.ts';
import {
  type AudioInput,
  type Block,
  checkBlock,
  checkFormat,
  cutBlock,
  MAX_BLOCK_LENGTH,
  type StreamFormat,
} from '../dsp/audio.ts';
import type { Stage } from '../dsp/stage.ts';
import { vectors } from '../kernels/vectors.ts';

/** What every job needs to know about its input. */
export interface InputOptions {
  /** The microphones' positions. A device's preset also says which channels they are. */
  array?: MicrophoneArray;
  /** Which channels to use, in the array's order. Default: the array's, or else all but the playback. */
  channels?: readonly number[];
  /**
   * What a loudspeaker plays into the microphones, whose echo is then removed: a recording at any rate, or for a
   * streaming object the format of the blocks that `pushPlayback` will get.
   */
  playback?: AudioInput | StreamFormat;
  /** The input's channels that carry the playback. Default: the array's loopback, if it has one; `[]` turns that off. */
  playbackChannels?: readonly number[];
  /** Hears of faulty channels, and of an array that does not fit the audio. */
  onWarning?: (message: string) => void;
}

/** Far above any scale of samples in use, and far below where their powers would overflow. */
const MAX_MAGNITUDE = 1e10;

/** The channels to use, and the checked array with one microphone for each, and the channels that carry playback. */
export function chooseChannels(
  format: StreamFormat,
  options: InputOptions,
): { indices: number[]; array?: MicrophoneArray; loopback: number[] } {
  checkFormat(format);
  const { channelCount } = format;
  const array = options.array && customArray(options.array);
  const { playback, playbackChannels } = options;
  const named =
    playbackChannels === undefined || playbackChannels?.length === 0
      ? []
      : checkedChannels(playbackChannels, channelCount);
  if (playback !== undefined && named.length > 0)
    throw new RangeError('Give the playback once: as playback, or as playbackChannels.');
  // A recording of a device's microphones alone needs no channel map.
  const device = (array?.streamChannelCount ?? channelCount) === channelCount ? array : undefined;
  const presumed = device?.playbackChannels?.filter((channel) => channel < channelCount) ?? [];
  const others = [...Array(channelCount).keys()].filter(
    (channel) => !named.includes(channel) && !presumed.includes(channel),
  );
  const picked = options.channels ?? device?.channels;
  const indices = picked ? checkedChannels(picked, channelCount) : others;
  if (indices.length === 0 || named.some((channel) => indices.includes(channel))) {
    throw new RangeError(
      `The playback's channels ${JSON.stringify(named)} cannot be microphones too; pick others, and leave at least one microphone.`,
    );
  }
  const loopback =
    playback === undefined && playbackChannels === undefined
      ? presumed.filter((channel) => !indices.includes(channel))
      : named;
  if (array && array.microphones.length !== indices.length) {
    const stream = array.streamChannelCount ? ` in a stream of ${array.streamChannelCount} channels` : '';
    const given = options.channels
      ? `${indices.length} channels were picked`
      : `the audio has ${indices.length} channels${indices.length < channelCount ? ' besides the playback' : ''}`;
    throw new RangeError(
      `The array has ${array.microphones.length} microphones${stream}, but ${given}; pick one channel for each microphone, or give another array.`,
    );
  }
  return { indices, array, loopback };
}

function checkedChannels(channels: readonly number[], channelCount: number): number[] {
  const exists = (channel: number) => Number.isInteger(channel) && channel >= 0 && channel < channelCount;
  if (
    Array.isArray(channels) &&
    channels.length > 0 &&
    channels.every(exists) &&
    new Set(channels).size === channels.length
  ) {
    return [...channels];
  }
  throw new RangeError(
    `The audio has ${channelCount} channels, numbered 0 to ${channelCount - 1}, so pick different ones of those, not ${JSON.stringify(channels)}.`,
  );
}

/** The head of every pipeline: it checks blocks, picks the channels, and keeps out samples that are not sound. */
export class InputStage implements Stage<Block> {
  private readonly format: StreamFormat;
  private readonly options: InputOptions & { live: boolean };
  private readonly next: Stage<Block>;
  /** Live, how many samples were not finite and were taken as zero. Offline, one is an error. */
  droppedSamples = 0;
  /** Samples of each channel so far. */
  sampleCount = 0;
  private readonly indices: number[];
  private readonly picked: Float32Array[] = [];
  private isFlushed = false;

  constructor(format: StreamFormat, options: InputOptions & { live: boolean }, next: Stage<Block>) {
    this.format = format;
    this.options = options;
    this.next = next;
    this.indices = chooseChannels(format, options).indices;
  }

  push(block: Block): void {
    if (this.isFlushed) throw new Error('The stream has been flushed; call reset() to start another.');
    checkBlock(block, this.format.channelCount);
    if (block[0].length > MAX_BLOCK_LENGTH) for (const piece of cutBlock(block)) this.take(piece);
    else if (block[0].length > 0) this.take(block);
  }

  flush(): void {
    if (!this.isFlushed) this.next.flush();
    this.isFlushed = true;
  }

  reset(): void {
    this.droppedSamples = 0;
    this.sampleCount = 0;
    this.isFlushed = false;
    this.next.reset();
  }

  /** Whether a frame centred at this time lies inside the stream so far. */
  holds(seconds: number): boolean {
    // The margin is for the rounding of a time that falls on the stream's very end.
    return seconds * this.format.sampleRate < this.sampleCount - 1e-3;
  }

  protected take(block: Block): void {
    for (let place = 0; place < this.indices.length; place++) {
      this.picked[place] = this.sound(block[this.indices[place]], this.indices[place]);
    }
    this.sampleCount += block[0].length;
    this.next.push(this.picked);
  }

  private sound(samples: Float32Array, channel: number): Float32Array {
    const v = vectors();
    const loaded = v.load(samples);
    if (v.dot(loaded, loaded) < MAX_MAGNITUDE ** 2) return samples;
    return samples.map((sample, index) => {
      if (Math.abs(sample) < MAX_MAGNITUDE) return sample;
      if (!this.options.live) {
        const time = ((this.sampleCount + index) / this.format.sampleRate).toFixed(3);
        throw new RangeError(
          `Channel ${channel} holds ${sample} at ${time} s, which is not sound; repair or cut the recording there.`,
        );
      }
      this.droppedSamples++;
      return 0;
    });
  }
}
