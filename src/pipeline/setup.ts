import type { Direction, MicrophoneArray } from '../../arrays/index.js';
import type { Block, StreamFormat } from '../dsp/audio.js';
import { checkChoice } from '../dsp/choices.js';
import type { Stage } from '../dsp/stage.js';
import { ChannelCheck, describeFinding } from '../spatial/channel-check.js';
import { BEAMFORMERS, DEREVERBERATION_MODES, type FrontEndSettings } from '../spatial/front-end.js';
import { GeometryCheck } from '../spatial/geometry-check.js';
import { chooseChannels, type InputOptions, InputStage } from './input.js';

/** How the channels are made into one. */
export interface FrontEndOptions extends InputOptions {
  /** Fixes the beam on a direction, which needs the array. By default it follows whoever speaks. */
  azimuthDeg?: number;
  /** Goes with `azimuthDeg`. Default 0. */
  elevationDeg?: number;
  /**
   * `mvdr`, the default, adapts to the noise, and without a direction steers itself as `max-snr` does. `max-snr` takes
   * no direction. `superdirective` (which needs the array) and `delay-and-sum` depend on the direction alone.
   */
  beamformer?: FrontEndSettings['beamformer'];
  /** `auto`, the default, removes echo where that is seen to help. */
  dereverberation?: FrontEndSettings['dereverberation'];
  /** Answer within 80 ms (pitch) or 32 ms (audio), at some cost in accuracy. Default: true in a class, false in a function. */
  live?: boolean;
}

/** A job's checked options, for the channels that it uses. */
export interface Setup extends StreamFormat, Omit<FrontEndSettings, 'layout' | 'dereverberationTopHz' | 'beamStep'> {
  indices: number[];
}

export function setUp(options: StreamFormat & FrontEndOptions): Setup {
  const { sampleRate, beamformer = 'mvdr', dereverberation = 'auto', live = true } = options;
  const { indices, array } = chooseChannels(options, options);
  checkChoice('beamformer', BEAMFORMERS, beamformer);
  checkChoice('dereverberation', DEREVERBERATION_MODES, dereverberation);
  const direction = directionOf(options, array);
  return { sampleRate, channelCount: indices.length, indices, array, direction, beamformer, dereverberation, live };
}

/** Whether any stage lies between the channels and their beam. */
export function hasFrontEnd({ channelCount, dereverberation }: Setup): boolean {
  return channelCount > 1 || dereverberation === 'on';
}

function directionOf(options: FrontEndOptions, array: MicrophoneArray | undefined): Direction | undefined {
  const { azimuthDeg, elevationDeg, beamformer } = options;
  if (azimuthDeg === undefined) {
    if (elevationDeg !== undefined)
      throw new RangeError('An elevation is only half a direction; give the azimuth too.');
    return undefined;
  }
  if (!array) throw new RangeError("Steering to an azimuth needs the microphones' positions; give the array.");
  if (beamformer === 'max-snr') {
    throw new RangeError('The max-snr beam steers itself; leave the azimuth out, or choose mvdr.');
  }
  return { azimuthDeg, elevationDeg };
}

/** The stages that every job starts with: the input's own checks, then those of the channels and of the geometry. */
export function checkedInput(options: StreamFormat & InputOptions, setup: Setup, next: Stage<Block>): InputStage {
  const { onWarning } = options;
  const { sampleRate, channelCount, indices, array, direction, beamformer, live } = setup;
  let checked = next;
  if (channelCount > 1) {
    const isBlind = !direction && (beamformer === 'mvdr' || beamformer === 'max-snr');
    // The blind beam takes an inverted channel as it is, and the geometry would then be blamed for it.
    const hasInverted = () => isBlind && check.findings.some(({ kind }) => kind === 'inverted');
    const onMisfit = (message: string) => hasInverted() || onWarning?.(message);
    if (array && onWarning) checked = new GeometryCheck({ sampleRate, array, onWarning: onMisfit }, checked);
    const check: ChannelCheck = new ChannelCheck(
      {
        sampleRate,
        channelCount,
        keepCopies: !isBlind,
        keepPolarity: isBlind,
        onFinding: (finding) => onWarning?.(describeFinding({ ...finding, channel: indices[finding.channel] })),
      },
      checked,
    );
    checked = check;
  }
  return new InputStage(options, { ...options, live }, checked);
}
