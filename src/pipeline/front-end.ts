import { arrivalDelays, type Direction, type MicrophoneArray } from '../../arrays/index.ts';
import { AdaptiveBeam } from '../beam/adaptive-beam.ts';
import { SteeredBeam } from '../beam/steered-beam.ts';
import { firstChannelOf, SubArrays } from '../beam/sub-arrays.ts';
import { Dereverberation } from '../dereverb/dereverberation.ts';
import { type Delayed, type Stage, thin } from '../dsp/stage.ts';
import { type Spectra, type StftLayout, thinnedLayout } from '../dsp/stft.ts';

export const BEAMFORMERS = ['mvdr', 'max-snr', 'superdirective', 'delay-and-sum'] as const;
export const DEREVERBERATION_MODES = ['auto', 'on', 'off'] as const;

export interface FrontEndSettings {
  layout: StftLayout;
  channelCount: number;
  array?: MicrophoneArray;
  /** Needs the array. */
  direction?: Direction;
  beamformer: (typeof BEAMFORMERS)[number];
  dereverberation: (typeof DEREVERBERATION_MODES)[number];
  /** Dereverberation is the dearest stage, and stops here. */
  dereverberationTopHz: number;
  /** The beam takes only the first of every so many frames. Dereverberation learns from them all. Default 1. */
  beamStep?: number;
  live: boolean;
}

/** The adaptive stages' cost grows with the square of their channels, so a larger array is taken in parts. */
const MAX_JOINT_CHANNELS = 12;
const PART_CHANNELS = 8;
/** For each adaptive stage. It is shortened where the waiting frames would take more memory than this. */
const LOOK_AHEAD_SECONDS = 8;
const LOOK_AHEAD_BYTES = 64e6;
const MIN_LOOK_AHEAD_SECONDS = 0.5;

/** Makes one channel of many: dereverberation, then a beam. Its latency is in frames. */
export function frontEnd(settings: FrontEndSettings, next: Stage<Spectra>): Delayed<Spectra> {
  const { layout, channelCount, array, direction, beamformer, beamStep = 1, live } = settings;
  const beamLayout = thinnedLayout(layout, beamStep);
  const bytesPerSecond = (8 * layout.width * channelCount) / layout.hopSeconds;
  const affordableSeconds = Math.max(MIN_LOOK_AHEAD_SECONDS, LOOK_AHEAD_BYTES / bytesPerSecond);
  const lookAheadSeconds = live ? 0 : Math.min(LOOK_AHEAD_SECONDS, affordableSeconds);

  function dereverberated(count: number, beam: Delayed<Spectra>, mode = settings.dereverberation): Delayed<Spectra> {
    const latency = beamStep * beam.latency;
    if (mode === 'off') return { stage: beamStep > 1 ? thin(beamStep, beam.stage) : beam.stage, latency };
    const options = { topHz: settings.dereverberationTopHz, always: mode === 'on', step: beamStep };
    const stage = new Dereverberation({ layout, channelCount: count, lookAheadSeconds, ...options }, beam.stage);
    return { stage, latency: stage.latencyFrames + latency };
  }

  function adaptiveBeam(count: number, delays: number[] | undefined, after: Stage<Spectra>): Delayed<Spectra> {
    const stage = new AdaptiveBeam({ layout: beamLayout, channelCount: count, lookAheadSeconds, delays }, after);
    return { stage, latency: stage.latencyFrames };
  }

  // One channel leaves little to predict from, so it is dereverberated only on request.
  const asked = settings.dereverberation === 'on' ? 'on' : 'off';
  if (channelCount === 1) return dereverberated(1, { stage: next, latency: 0 }, asked);

  if (beamformer === 'superdirective' || beamformer === 'delay-and-sum') {
    if (asked === 'on' && channelCount > MAX_JOINT_CHANNELS) {
      throw new RangeError(
        `A ${beamformer} beam can be dereverberated with up to ${MAX_JOINT_CHANNELS} channels, but there are ${channelCount}; use the default beamformer.`,
      );
    }
    const stage = new SteeredBeam({ layout: beamLayout, channelCount, beamformer, array, direction }, next);
    const mode = channelCount > MAX_JOINT_CHANNELS ? 'off' : settings.dereverberation;
    return dereverberated(channelCount, { stage, latency: 0 }, mode);
  }

  const delays = array && direction && [...arrivalDelays(array, direction)];
  const part = (first: number, count: number, after: Stage<Spectra>) =>
    dereverberated(count, adaptiveBeam(count, delays?.slice(first, first + count), after));
  if (channelCount <= MAX_JOINT_CHANNELS) return part(0, channelCount, next);

  const partCount = Math.ceil(channelCount / PART_CHANNELS);
  const partDelays =
    delays && Array.from({ length: partCount }, (_, index) => delays[firstChannelOf(index, partCount, channelCount)]);
  const joint = adaptiveBeam(partCount, partDelays, next);
  const stage = new SubArrays(layout, channelCount, partCount, part, joint.stage);
  return { stage, latency: stage.latencyFrames + beamStep * joint.latency };
}
