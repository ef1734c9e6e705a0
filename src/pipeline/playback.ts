import {
  type Audio,
  allocateChannels,
  type Block,
  checkFormat,
  MAX_BLOCK_LENGTH,
  type StreamFormat,
  toAudio,
} from '../dsp/audio.ts';
import { sink } from '../dsp/stage.ts';
import { chooseChannels, type InputOptions, InputStage } from './input.ts';

/** Each channel of playback has a filter of its own for each microphone. */
const MAX_PLAYBACK_CHANNELS = 8;
/** Playback that lags the microphones by more than this has stopped, and what comes next is played from then on. */
const STOPPED_SECONDS = 0.25;

/** Brings the playback in step with the microphones: from their loopback channels, from a recording, or as it is pushed. */
export class PlaybackInput {
  /** Of what is handed on. */
  readonly format: StreamFormat;
  /** Whether the channels are a preset's, which the user has not vouched for. */
  readonly isPresumed: boolean;
  receive: (block: Block) => void = () => {};
  private readonly input: InputStage;
  private readonly isLoopback: boolean;
  private readonly recording?: Audio;
  /** Its samples for each of the microphones'. */
  private readonly ratio: number;
  private silence?: Block;
  private hasStopped = false;

  /** Undefined if the options name no playback. */
  static of(options: StreamFormat & InputOptions, live: boolean): PlaybackInput | undefined {
    const { loopback } = chooseChannels(options, options);
    return options.playback === undefined && loopback.length === 0
      ? undefined
      : new PlaybackInput(options, loopback, live);
  }

  private constructor(options: StreamFormat & InputOptions, loopback: number[], live: boolean) {
    const { playback, sampleRate } = options;
    let format: StreamFormat = options;
    if (playback !== undefined) {
      this.recording = aboutPlayback(() =>
        playback !== null && typeof playback === 'object' && 'channelCount' in playback && !('channels' in playback)
          ? void checkFormat(playback)
          : toAudio(playback as Audio),
      );
      format = this.recording
        ? { sampleRate: playback.sampleRate, channelCount: this.recording.channels.length }
        : (playback as StreamFormat);
    }
    this.isLoopback = playback === undefined;
    this.isPresumed = this.isLoopback && options.playbackChannels === undefined;
    this.format = { sampleRate: format.sampleRate, channelCount: loopback.length || format.channelCount };
    if (this.format.channelCount > MAX_PLAYBACK_CHANNELS) {
      throw new RangeError(
        `Expected at most ${MAX_PLAYBACK_CHANNELS} channels of playback, but got ${this.format.channelCount}.`,
      );
    }
    this.ratio = format.sampleRate / sampleRate;
    const channels = this.isLoopback ? loopback : undefined;
    this.input = new InputStage(
      format,
      { channels, live },
      sink((block) => this.receive(block)),
    );
  }

  /** Takes a block from the user. */
  push(block: Block): void {
    if (this.isLoopback || this.recording) throw new Error(NOT_PUSHED);
    this.hasStopped = false;
    aboutPlayback(() => this.input.push(block));
  }

  /** Hands on the playback for a block of the microphones' stream, which starts at `position`. */
  accompany(block: Block, position: number): void {
    const { input, recording, ratio } = this;
    if (this.isLoopback) {
      input.push(block);
      return;
    }
    const end = Math.ceil((position + block[0].length) * ratio);
    if (recording)
      aboutPlayback(() => input.push(recording.channels.map((samples) => samples.subarray(input.sampleCount, end))));
    this.hasStopped ||= position * ratio - input.sampleCount > STOPPED_SECONDS * this.format.sampleRate;
    while (this.hasStopped && input.sampleCount < end) {
      this.silence ??= allocateChannels(this.format.channelCount, MAX_BLOCK_LENGTH);
      input.push(this.silence.map((zeros) => zeros.subarray(0, end - input.sampleCount)));
    }
  }

  reset(): void {
    this.input.reset();
    this.hasStopped = false;
  }
}

export const NOT_PUSHED = 'To push playback, give its format as the option playback: { sampleRate, channelCount }.';

/** The same faults can be the microphones', so an error must say whose it is. */
function aboutPlayback<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    (error as Error).message = `In the playback: ${(error as Error).message}`;
    throw error;
  }
}
