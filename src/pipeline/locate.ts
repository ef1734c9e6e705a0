import type { MicrophoneArray } from '../../arrays/index.ts';
import { ChannelCheck, describeFinding } from '../channels/channel-check.ts';
import type { DirectionMethodName } from '../direction/cross-spectra.ts';
import { DirectionFinder, type DirectionFrame, type OverallDirection } from '../direction/finder.ts';
import { directionFrames, directionLayout } from '../direction/frames.ts';
import { GeometryCheck } from '../direction/geometry-check.ts';
import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { CheckedInput } from './checked-input.ts';
import { chooseChannels, type InputOptions } from './input.ts';

/** Settings of `locate` and `Locator`. */
export interface LocateOptions extends InputOptions {
  array: MicrophoneArray;
  /** Default `talker`. */
  method?: DirectionMethodName;
  /** Whether samples that are not finite are dropped rather than refused. Default: true for `Locator`, else false. */
  live?: boolean;
}

/**
 * Finds the directions of a recording's talkers. `onDirection` hears who speaks from where, about four times a second.
 *
 * @example
 * const { azimuthDeg, talkers } = locate(audio, { array: presetArray('respeaker-usb') });
 */
export function locate(
  audio: AudioInput,
  options: LocateOptions,
  onDirection?: (frame: DirectionFrame) => void,
): OverallDirection {
  const { sampleRate, channels } = toAudio(audio);
  const locator = new Locator({ live: false, ...options, sampleRate, channelCount: channels.length });
  locator.push(channels, onDirection);
  locator.flush(onDirection);
  return locator.result();
}

/** Finds the talkers' directions in a stream, in flat memory. */
export class Locator {
  private readonly input: CheckedInput;
  private readonly finder: DirectionFinder;
  private onDirection?: (frame: DirectionFrame) => void;

  constructor(options: StreamFormat & LocateOptions) {
    const { sampleRate, method, onWarning, live = true } = options;
    const { indices, array } = chooseChannels(options, options);
    if (!array) throw new TypeError("Finding a direction needs the microphones' positions; give the array.");
    const format = { sampleRate, channelCount: indices.length };
    const layout = directionLayout(sampleRate);
    this.finder = new DirectionFinder(
      { layout, array, method },
      sink((frame) => this.onDirection?.(frame)),
    );
    const frames = directionFrames(format, layout, this.finder);
    const checks = (next: Stage<Block>) => ({
      stage: new ChannelCheck(
        {
          ...format,
          keepCopies: true,
          onFinding: (finding) => onWarning?.(describeFinding({ ...finding, channel: indices[finding.channel] })),
        },
        onWarning ? new GeometryCheck({ sampleRate, array, onWarning }, next) : next,
      ),
      latency: 0,
    });
    this.input = new CheckedInput(options, { ...format, live }, checks, frames);
  }

  /** How many samples were not finite, and were taken as zero. */
  get droppedSamples(): number {
    return this.input.droppedSamples;
  }

  /** Takes a block of any size. `onDirection` is called about four times for each second of sound. */
  push(block: Block, onDirection?: (frame: DirectionFrame) => void): void {
    this.listen(onDirection);
    this.input.push(block);
  }

  /** Takes what is sent to the loudspeaker, in the format of `playback`, no later than the block that is recorded meanwhile. */
  pushPlayback(block: Block): void {
    this.input.pushPlayback(block);
  }

  /** Ends the stream. */
  flush(onDirection?: (frame: DirectionFrame) => void): void {
    this.listen(onDirection);
    this.input.flush();
  }

  /** The directions over the whole stream so far. It throws until two microphones have had sound. */
  result(): OverallDirection {
    const found = this.finder.overall();
    if (!found) throw new Error('No direction can be found: fewer than two of the microphones carry any usable sound.');
    return found;
  }

  reset(): void {
    this.input.reset();
  }

  private listen(onDirection?: (frame: DirectionFrame) => void): void {
    this.onDirection = onDirection;
    this.finder.isFollowing = onDirection !== undefined;
  }
}
