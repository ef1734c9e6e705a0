// biome-ignore-all assist/source/organizeImports: grouped by job, for the reader.

// Recordings in, results out.
export type { Audio, AudioBufferLike, AudioInput, Block, StreamFormat } from './dsp/audio.js';
export { resample } from './dsp/resampler.js';
export { type TrackOptions, formatTrack } from './formats/track-text.js';
export type { TrackFormat } from './formats/track-writer.js';
export { type EnhanceOptions, Enhancer, enhance } from './pipeline/enhance.js';
export { type ChannelReport, type InspectOptions, type Inspection, Inspector, inspect } from './pipeline/inspect.js';
export { type LocateOptions, Locator, locate } from './pipeline/locate.js';
export { type PitchOptions, PitchTracker, trackPitch } from './pipeline/pitch.js';
export { CANDIDATE_COUNT, type PitchContour, type PitchFrame, type PitchTrack } from './pitch/track.js';
export type { DirectionFrame } from './spatial/direction/finder.js';
export type { FoundDirection } from './spatial/direction/scanner.js';

// Arrays.
export {
  type ArrayDescription,
  arrivalDelays,
  type ComplexVector,
  customArray,
  type DiffuseField,
  type Direction,
  diffuseCoherence,
  gridArray,
  type LengthUnit,
  linearArray,
  type MicrophoneArray,
  namedArray,
  type Position,
  PRESET_NAMES,
  type PresetName,
  presetArray,
  ringArray,
  SPEED_OF_SOUND,
  spiralArray,
  steeringVector,
} from '../arrays/index.js';

// Measures.
export * from './metrics/index.js';

// The spatial stages, and the STFT that drives them.
export { type Stage, sink } from './dsp/stage.js';
export { InverseStft, type Spectra, Stft, type StftLayout, type StftOptions, stftLayout } from './dsp/stft.js';
export { AdaptiveBeam, type AdaptiveBeamOptions } from './spatial/adaptive-beam.js';
export {
  ChannelCheck,
  type ChannelCheckOptions,
  type ChannelFault,
  type ChannelFinding,
} from './spatial/channel-check.js';
export { Dereverberation, type DereverberationOptions } from './spatial/dereverberation.js';
export { SteeredBeam, type SteeredBeamOptions } from './spatial/steered-beam.js';

// The post-filter, and those of its stages that take settings.
export { SetNulling, ThresholdNulling } from './cepstrum/nulling.js';
export type { CepstralSmoothing } from './cepstrum/recursion.js';
export { CepstralSmoother } from './cepstrum/smoother.js';
export { SubBandSmoother } from './cepstrum/sub-band-smoother.js';
export { CepstralPresence } from './enhance/cepstral-presence.js';
export type { Estimator, PostFilterFrame } from './enhance/estimator.js';
export { GainSmoother } from './enhance/gain-smoother.js';
export { LocalGlobalPresence } from './enhance/local-global-presence.js';
export { GAIN_SMOOTHING, PRESENCE_SMOOTHING, SPEECH_SMOOTHING } from './enhance/parameters.js';
export { PostFilter, type PostFilterSettings } from './enhance/post-filter.js';
export { ENHANCER_PRESETS, type EnhancerPreset, enhancerPreset } from './enhance/presets.js';
export { CepstralSnr, DecisionDirectedSnr } from './enhance/prior-snr.js';
export { MinimumStatistics } from './noise/minimum-statistics.js';
export { PresenceBasedTracker } from './noise/presence-based.js';
export type { NoiseTracker } from './noise/tracker.js';
