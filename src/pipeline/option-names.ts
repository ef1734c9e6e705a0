// The names of the options that several jobs share, for `checkOptions`.
import type { StreamFormat } from '../dsp/audio.ts';
import type { OptionNames } from '../dsp/options.ts';
import type { InputOptions } from './input.ts';
import type { EstimatorOptions } from './pitch-chain.ts';
import type { FrontEndOptions } from './setup.ts';

export const FORMAT_NAMES: OptionNames<StreamFormat> = { sampleRate: true, channelCount: true };

export const INPUT_NAMES: OptionNames<InputOptions> = {
  array: true,
  channels: true,
  playback: true,
  playbackChannels: true,
  onWarning: true,
};

export const FRONT_END_NAMES: OptionNames<FrontEndOptions> = {
  ...INPUT_NAMES,
  azimuthDeg: true,
  elevationDeg: true,
  talker: true,
  beamformer: true,
  dereverberation: true,
  live: true,
};

export const ESTIMATOR_NAMES: OptionNames<EstimatorOptions> = { method: true, fmin: true, fmax: true, model: true };
