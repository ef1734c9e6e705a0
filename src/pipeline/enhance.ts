import type { Direction } from '../../arrays/index.ts';
import { type Audio, type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import type { PostFilter } from '../enhance/post-filter.ts';
import type { PitchFrame } from '../pitch/track.ts';
import { type SpeechEvent, StretchFinder } from '../speech/stretches.ts';
import { type CheckedInput, checkedInput } from './checked-input.ts';
import { type DeliveryOptions, delivery } from './delivery.ts';
import { enhanceChain, type FilterOptions } from './enhance-chain.ts';
import { ESTIMATOR_NAMES, FORMAT_NAMES, FRONT_END_NAMES } from './option-names.ts';
import { type FrontEndOptions, type Setup, setUp, steer } from './setup.ts';

/** Settings of `enhance` and `Enhancer`. None is needed. */
export interface EnhanceOptions extends FrontEndOptions, FilterOptions, DeliveryOptions {}

const NAMES: OptionNames<EnhanceOptions> = {
  ...FRONT_END_NAMES,
  ...ESTIMATOR_NAMES,
  pitch: true,
  preset: true,
  postFilter: true,
  beamOnly: true,
  maxAttenuationDb: true,
  loudnessLufs: true,
  outputRate: true,
};

type OnSamples = (samples: Float32Array) => void;
type OnFrame = (frame: PitchFrame) => void;
type OnSpeech = (event: SpeechEvent) => void;

/**
 * One clean channel from a recording of any number of microphones. It has the input's duration, and is in time
 * with the first good microphone.
 *
 * @example
 * const [samples] = enhance(audio, { maxAttenuationDb: 12 }).channels;
 */
export function enhance(audio: AudioInput, options: EnhanceOptions = {}): Audio {
  const { sampleRate, channels } = toAudio(audio);
  checkOptions('enhance', options, NAMES);
  // A bare beam needs no tracker.
  const pitch = options.pitch ?? (options.beamOnly ? 'own' : undefined);
  const enhancer = new Enhancer({
    ...options,
    pitch,
    live: options.live ?? false,
    sampleRate,
    channelCount: channels.length,
  });
  const { outputRate = sampleRate } = options;
  const enhanced = new Float32Array(Math.ceil((channels[0].length * outputRate) / sampleRate));
  let written = 0;
  const collect = (samples: Float32Array) => {
    enhanced.set(samples, written);
    written += samples.length;
  };
  enhancer.push(channels, collect);
  enhancer.flush(collect);
  return { sampleRate: outputRate, channels: [enhanced] };
}

/** Enhances a stream, in flat memory. The result does not depend on how the stream is cut into blocks. */
export class Enhancer {
  /** The output is in time with the input, and comes at most this many input samples after it. */
  readonly latencySamples: number;
  private readonly input: CheckedInput;
  private readonly postFilter: PostFilter;
  private readonly output: Stage<Block>;
  private readonly setup: Setup;
  private onSamples?: OnSamples;
  private onFrame?: OnFrame;
  private onSpeech?: OnSpeech;
  private written = 0;

  constructor(options: StreamFormat & EnhanceOptions) {
    checkOptions('Enhancer', options, { ...FORMAT_NAMES, ...NAMES });
    const setup = setUp(options);
    this.setup = setup;
    const frames = sink<PitchFrame>((frame) => this.input.holds(frame.time) && this.onFrame?.(frame));
    const output = delivery(
      setup,
      options,
      sink(([samples]) => this.onSamples?.(samples)),
    );
    this.output = output.stage;
    const chain = enhanceChain(
      setup,
      options,
      { push: (block) => this.emit(block[0]), flush: () => this.output.flush(), reset: () => this.output.reset() },
      frames,
      new StretchFinder(
        {},
        sink((event) => this.onSpeech?.(event)),
      ),
    );
    this.postFilter = chain.postFilter;
    this.input = checkedInput(options, setup, chain.stage);
    this.latencySamples = this.input.latencySamples + chain.latency + output.latency;
  }

  /** How many samples of a live stream were not finite, and were taken as zero. */
  get droppedSamples(): number {
    return this.input.droppedSamples;
  }

  /**
   * Takes a block of any length. `onSamples` gets the enhanced samples that it completes, in an array that is reused.
   * `onFrame` gets the pitch frames that drive the filter, unless a track was given.
   * `onSpeech` hears speech start and end, as from a `SpeechDetector` with its defaults, unless a preset is in use.
   */
  push(block: Block, onSamples: OnSamples, onFrame?: OnFrame, onSpeech?: OnSpeech): void {
    this.onSamples = onSamples;
    this.onFrame = onFrame;
    this.onSpeech = onSpeech;
    this.input.push(block);
  }

  /** Takes what is sent to the loudspeaker, in the format of `playback`, no later than the block that is recorded meanwhile. */
  pushPlayback(block: Block): void {
    this.input.pushPlayback(block);
  }

  /** Changes `maxAttenuationDb` while the stream runs. The frames' overlap fades the change in. */
  setMaxAttenuation(decibels: number): void {
    this.postFilter.limitAttenuation(decibels);
  }

  /** Ends the stream, and gives what was held back. The output is then as long as the input. */
  flush(onSamples: OnSamples, onFrame?: OnFrame, onSpeech?: OnSpeech): void {
    this.onSamples = onSamples;
    this.onFrame = onFrame;
    this.onSpeech = onSpeech;
    this.input.flush();
  }

  /**
   * Turns a live beam to a direction, which needs the array, or with none lets it follow whoever speaks. What has been
   * learnt of the room and the noise is kept.
   */
  steer(direction?: Direction): void {
    steer(this.setup, direction);
  }

  /** Starts a new stream. */
  reset(): void {
    this.input.reset();
    this.written = 0;
  }

  /** The last frames reach past the input's end. */
  private emit(samples: Float32Array): void {
    const count = Math.min(samples.length, this.input.sampleCount - this.written);
    this.written += count;
    if (count > 0) this.output.push([count < samples.length ? samples.subarray(0, count) : samples]);
  }
}
