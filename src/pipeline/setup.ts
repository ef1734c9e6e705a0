import type { Direction, MicrophoneArray } from '../../arrays/index.ts';
import type { StreamFormat } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { MAX_TALKERS } from '../masks/masks.ts';
import { BEAMFORMERS, DEREVERBERATION_MODES, type FrontEndSettings } from './front-end.ts';
import { chooseChannels, type InputOptions } from './input.ts';

/** How the channels are made into one. */
export interface FrontEndOptions extends InputOptions {
  /** Fixes the beam on a direction, which needs the array. By default there is a beam for each talker. */
  azimuthDeg?: number;
  /** Keeps only this talker, counted from 0 in the order in which they first speak, as `separate` does. Not live. */
  talker?: number;
  /** Goes with `azimuthDeg`. Default 0. */
  elevationDeg?: number;
  /**
   * `mvdr`, the default, adapts to the noise, and without a direction steers itself as `max-snr` does. `max-snr` takes
   * no direction. `superdirective` (which needs the array) and `delay-and-sum` depend on the direction alone.
   */
  beamformer?: FrontEndSettings['beamformer'];
  /** `auto`, the default, removes reverberation where that is seen to help. */
  dereverberation?: FrontEndSettings['dereverberation'];
  /** Answer within 80 ms (pitch) or 32 ms (audio), at some cost in accuracy. Default: true in a class, false in a function. */
  live?: boolean;
}

/** A job's checked options, for the channels that it uses. */
export interface Setup extends StreamFormat, Omit<FrontEndSettings, 'layout'> {
  indices: number[];
}

export function setUp(options: StreamFormat & FrontEndOptions): Setup {
  const { sampleRate, beamformer = 'mvdr', dereverberation = 'auto', live = true } = options;
  const { indices, array } = chooseChannels(options, options);
  checkChoice('beamformer', BEAMFORMERS, beamformer);
  checkChoice('dereverberation', DEREVERBERATION_MODES, dereverberation);
  const direction = directionOf(options, array);
  const { talker } = options;
  const setup = {
    sampleRate,
    channelCount: indices.length,
    indices,
    array,
    direction,
    beamformer,
    dereverberation,
    live,
    turners: [],
  };
  if (talker !== undefined) checkTalker(talker, setup);
  return { ...setup, talker };
}

/** Turns the beams of a running job, or without a direction lets them follow the talkers. */
export function steer({ array, beamformer, live, turners = [] }: Setup, direction?: Direction): void {
  if (!live) throw new RangeError('Only a live beam can be turned; offline, give the azimuth at the start.');
  if (direction !== undefined && direction?.azimuthDeg === undefined) {
    throw new TypeError('Expected a direction such as { azimuthDeg: 90 }, or none.');
  }
  const checked = directionOf({ ...direction, beamformer }, array);
  for (const turn of turners) turn(checked);
}

/** Whether any stage lies between the channels and their beam. */
export function hasFrontEnd({ channelCount, dereverberation }: Setup): boolean {
  return channelCount > 1 || dereverberation === 'on';
}

function checkTalker(talker: number, { direction, beamformer, live, channelCount }: Setup): void {
  if (!(Number.isInteger(talker) && talker >= 0 && talker < MAX_TALKERS)) {
    throw new RangeError(`Expected a talker's number from 0 to ${MAX_TALKERS - 1}, but got ${talker}.`);
  }
  if (live || direction || (beamformer !== 'mvdr' && beamformer !== 'max-snr')) {
    throw new RangeError(
      'A talker is chosen by number only offline, by the default beam and with no azimuth; else give their direction alone.',
    );
  }
  if (talker > 0 && channelCount === 1) {
    throw new RangeError(
      'Talkers are told apart by where they are, which one channel does not show; give all the microphones.',
    );
  }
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
