import { arrivalDelays, type Direction, type MicrophoneArray } from '../../arrays/index.ts';
import { talkerBeams } from '../beam/adaptive-beam.ts';
import { LiveBeam } from '../beam/live-beam.ts';
import { SteeredBeam } from '../beam/steered-beam.ts';
import { firstChannelOf, SubArrays } from '../beam/sub-arrays.ts';
import { everyone, type Lead, leader, leads, oneTalker, type TalkerFrame } from '../beam/talker-frame.ts';
import { Dereverberation } from '../dereverb/dereverberation.ts';
import { adapt, type Delayed, fork, type Stage } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import type { TalkerHints } from '../masks/masks.ts';

export const BEAMFORMERS = ['mvdr', 'max-snr', 'superdirective', 'delay-and-sum'] as const;
export const DEREVERBERATION_MODES = ['auto', 'on', 'off'] as const;

export interface FrontEndSettings {
  layout: StftLayout;
  channelCount: number;
  array?: MicrophoneArray;
  /** Needs the array. */
  direction?: Direction;
  /** Keeps only the talker of this number. */
  talker?: number;
  /** With this, the one channel holds whoever leads rather than everyone, and this is told who that is. */
  leaders?: Stage<Lead>;
  /** A live front end adds to these a function that turns each of its beams. */
  turners?: ((direction?: Direction) => void)[];
  beamformer: (typeof BEAMFORMERS)[number];
  dereverberation: (typeof DEREVERBERATION_MODES)[number];
  /** Dereverberation is the dearest stage, and stops here. Default 8,000. */
  dereverberationTopHz?: number;
  live: boolean;
}

export const FRONT_END_SETTINGS = {
  /** The adaptive stages' cost grows with the square of their channels, so a larger array is taken in parts. */
  mostJointChannels: 12,
  partChannels: 8,
  /** Each stage looks less far ahead where its waiting frames would take more memory than this. */
  dereverberation: { seconds: 8, bytes: 48e6 },
  /** Long enough for most who take part in a conversation to have spoken. */
  beams: { seconds: 24, bytes: 96e6 },
  leastLookAheadSeconds: 0.5,
  /** Above this, a room's reverberation is short and speech is weak. */
  dereverberationTopHz: 8000,
};

/**
 * Makes one channel of many: dereverberation, then beams. It holds the one `talker`, the leader or everyone.
 * Its latency is in frames.
 */
export function frontEnd(settings: FrontEndSettings, next: Stage<Spectra>): Delayed<Spectra> {
  const { channelCount, talker, leaders, layout } = settings;
  if (channelCount === 1) return talkerStreams(settings, {}, leader(next));
  if (talker !== undefined) return talkerStreams(settings, {}, oneTalker(layout, talker, next));
  return talkerStreams(settings, {}, leaders ? fork(leads(layout, leaders), leader(next)) : everyone(layout, next));
}

/** The stages from the channels' spectra to a stream for each talker. Its latency is in frames. */
export function talkerStreams(
  settings: FrontEndSettings,
  hints: TalkerHints,
  next: Stage<TalkerFrame>,
): Delayed<Spectra> {
  const { layout, channelCount, array, direction, beamformer, live, turners } = settings;
  const { mostJointChannels, leastLookAheadSeconds } = FRONT_END_SETTINGS;

  function lookAhead(stage: 'dereverberation' | 'beams', heldChannels: number): number {
    const { seconds, bytes } = FRONT_END_SETTINGS[stage];
    const affordable = (bytes * layout.hopSeconds) / (8 * layout.width * heldChannels);
    return live ? 0 : Math.min(seconds, Math.max(leastLookAheadSeconds, affordable));
  }

  function dereverberated(count: number, beam: Delayed<Spectra>, mode = settings.dereverberation): Delayed<Spectra> {
    if (mode === 'off') return beam;
    const lookAheadSeconds = lookAhead('dereverberation', channelCount);
    const options = {
      topHz: settings.dereverberationTopHz ?? FRONT_END_SETTINGS.dereverberationTopHz,
      always: mode === 'on',
    };
    const stage = new Dereverberation({ layout, channelCount: count, lookAheadSeconds, ...options }, beam.stage);
    return { stage, latency: stage.latencyFrames + beam.latency };
  }

  /** Beams on these channels, which are among `heldChannels` whose frames wait. */
  function beams(
    channels: number[],
    heldChannels: number,
    known: TalkerHints,
    after: Stage<TalkerFrame>,
  ): Delayed<Spectra> {
    const delaysTo = (towards?: Direction) => {
      const delays = array && towards && arrivalDelays(array, towards);
      return delays && channels.map((channel) => delays[channel]);
    };
    const options = {
      layout,
      channelCount: channels.length,
      lookAheadSeconds: lookAhead('beams', heldChannels),
    };
    const stage = talkerBeams(
      { ...options, array: partOf(array, channels), delays: delaysTo(direction), ...known },
      after,
    );
    if (stage instanceof LiveBeam) turners?.push((towards) => stage.steer(delaysTo(towards)));
    return { stage, latency: stage.latencyFrames };
  }

  const alone = adapt<Spectra, TalkerFrame>(next, (spectrum) => [{ talker: 0, spectrum, presence: 1 }]);
  // One channel leaves little to predict from, so it is dereverberated only on request.
  const asked = settings.dereverberation === 'on' ? 'on' : 'off';
  if (channelCount === 1) return dereverberated(1, { stage: alone, latency: 0 }, asked);

  if (beamformer === 'superdirective' || beamformer === 'delay-and-sum') {
    if (asked === 'on' && channelCount > mostJointChannels) {
      throw new RangeError(
        `A ${beamformer} beam can be dereverberated with up to ${mostJointChannels} channels, but there are ${channelCount}; use the default beamformer.`,
      );
    }
    const stage = new SteeredBeam({ layout, channelCount, beamformer, array, direction }, alone);
    turners?.push((towards) => stage.steer(towards));
    const mode = channelCount > mostJointChannels ? 'off' : settings.dereverberation;
    return dereverberated(channelCount, { stage, latency: 0 }, mode);
  }

  const heads = beamChannels(channelCount);
  const joint = beams(heads, heads.length, hints, next);
  if (heads.length === channelCount) return dereverberated(channelCount, joint);

  // Each part keeps everyone, in time with its first channel, so the parts are an array in which talkers can be told apart.
  const part = (first: number, count: number, after: Stage<Spectra>) => {
    const channels = Array.from({ length: count }, (_, index) => first + index);
    return dereverberated(count, beams(channels, channelCount, {}, everyone(layout, after)));
  };
  const stage = new SubArrays(layout, channelCount, heads.length, part, joint.stage);
  return { stage, latency: stage.latencyFrames + joint.latency };
}

/** The channels at which the talkers' steering vectors stand: all, or of a large array the first of each part. */
export function beamChannels(channelCount: number): number[] {
  const { mostJointChannels, partChannels } = FRONT_END_SETTINGS;
  const count = channelCount <= mostJointChannels ? channelCount : Math.ceil(channelCount / partChannels);
  return Array.from({ length: count }, (_, part) => firstChannelOf(part, count, channelCount));
}

export function partOf(array: MicrophoneArray | undefined, channels: readonly number[]): MicrophoneArray | undefined {
  return array && { microphones: channels.map((channel) => array.microphones[channel]) };
}
