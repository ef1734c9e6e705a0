import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { sink } from '../dsp/stage.ts';
import { type PitchFrame, type PitchTrack, TrackBuilder } from '../pitch/track.ts';
import { type CheckedInput, checkedInput } from './checked-input.ts';
import { Leaders } from './leaders.ts';
import { ESTIMATOR_NAMES, FORMAT_NAMES, FRONT_END_NAMES } from './option-names.ts';
import { type CepstralChoices, type EstimatorOptions, type FrameOptions, pitchChain } from './pitch-chain.ts';
import { type FrontEndOptions, setUp } from './setup.ts';

/** Settings of `trackPitch` and `PitchTracker`. None is needed. */
export interface PitchOptions extends FrontEndOptions, EstimatorOptions, CepstralChoices, FrameOptions {}

const NAMES: OptionNames<PitchOptions> = {
  ...FRONT_END_NAMES,
  ...ESTIMATOR_NAMES,
  preset: true,
  peakSearch: true,
  rahmonics: true,
  runnersUp: true,
};

/**
 * Tracks the pitch of whoever leads in a recording of any number of microphones, with a frame every 10 ms.
 *
 * @example
 * const { time, f0 } = trackPitch(audio);
 */
export function trackPitch(audio: AudioInput, options: PitchOptions = {}): PitchTrack {
  const { sampleRate, channels } = toAudio(audio);
  checkOptions('trackPitch', options, NAMES);
  const tracker = new PitchTracker({
    ...options,
    live: options.live ?? false,
    sampleRate,
    channelCount: channels.length,
  });
  const track = new TrackBuilder();
  tracker.push(channels, track.add);
  tracker.flush(track.add);
  return track.build();
}

/** Tracks pitch in a stream, in flat memory. The result does not depend on how the stream is cut into blocks. */
export class PitchTracker {
  /** A frame comes at the latest when this many samples have followed its centre. Live, that is within 80 ms. */
  readonly latencySamples: number;
  private readonly input: CheckedInput;
  private onFrame?: (frame: PitchFrame) => void;

  constructor(options: StreamFormat & PitchOptions) {
    checkOptions('PitchTracker', options, { ...FORMAT_NAMES, ...NAMES });
    const leaders = new Leaders();
    const setup = { ...setUp(options), leaders };
    const chain = pitchChain(
      setup,
      options,
      sink((frame) => {
        frame.talker = setup.talker ?? leaders.at(frame.time);
        if (this.input.holds(frame.time)) this.onFrame?.(frame);
      }),
    );
    this.input = checkedInput(options, setup, chain.stage);
    this.latencySamples = this.input.latencySamples + chain.latency;
  }

  /** How many samples of a live stream were not finite, and were taken as zero. */
  get droppedSamples(): number {
    return this.input.droppedSamples;
  }

  /** Takes a block of any length, and calls `onFrame` with each frame that it completes. */
  push(block: Block, onFrame: (frame: PitchFrame) => void): void {
    this.onFrame = onFrame;
    this.input.push(block);
  }

  /** Takes what is sent to the loudspeaker, in the format of `playback`, no later than the block that is recorded meanwhile. */
  pushPlayback(block: Block): void {
    this.input.pushPlayback(block);
  }

  /** Ends the stream, and gives the frames that were held back. */
  flush(onFrame: (frame: PitchFrame) => void): void {
    this.onFrame = onFrame;
    this.input.flush();
  }

  /** Starts a new stream. */
  reset(): void {
    this.input.reset();
  }
}
