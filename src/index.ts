// biome-ignore-all assist/source/organizeImports: grouped by job, for the reader.

// Recordings in, results out.
export type { Audio, AudioBufferLike, AudioInput, Block, StreamFormat } from './dsp/audio.ts';
export { resample } from './dsp/resampler.ts';
export { type TrackOptions, formatTrack } from './formats/track-text.ts';
export type { TrackColumn } from './formats/track-layout.ts';
export type { TrackFormat } from './formats/track-writer.ts';
export { type EnhanceOptions, Enhancer, enhance } from './pipeline/enhance.ts';
export { type ChannelReport, type InspectOptions, type Inspection, Inspector, inspect } from './pipeline/inspect.ts';
export { type LocateOptions, Locator, locate } from './pipeline/locate.ts';
export { type PitchOptions, PitchTracker, trackPitch } from './pipeline/pitch.ts';
export {
  type SeparatedTalker,
  type SeparateOptions,
  Separator,
  type SeparatorListener,
  separate,
  type Talker,
} from './pipeline/separate.ts';
export { findSpeech, SpeechDetector, type SpeechOptions, type SpeechStretch } from './pipeline/speech.ts';
export type { SpeechEvent } from './speech/stretches.ts';
export { CANDIDATE_COUNT, type PitchContour, type PitchFrame, type PitchTrack } from './pitch/track.ts';
export type { DirectionFrame, OverallDirection } from './direction/finder.ts';
export type { LocatedTalker } from './direction/tracks.ts';
export type { FoundDirection } from './direction/scanner.ts';

// Voice measures by interval.
export { formatTextGrid, parseTextGrid, type TextGrid } from './formats/text-grid.ts';
export { measureVoice, VoiceMeter, type VoiceOptions, type VoiceResult, type VoiceRow } from './pipeline/voice.ts';
export type { Interval, Tier } from './voice/intervals.ts';
export type { VoiceMeasures, VoicePoint } from './voice/measures.ts';

// Arrays.
export {
  type ArrayDescription,
  arrivalDelays,
  type ComplexVector,
  customArray,
  type DiffuseField,
  type Direction,
  diffuseCoherence,
  type Facing,
  gridArray,
  type Hardware,
  type Pattern,
  sphereArray,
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
} from '../arrays/index.ts';

// Measures.
export * from './metrics/index.ts';

// The spatial stages, and the STFT that drives them.
export { type Stage, sink } from './dsp/stage.ts';
export { InverseStft, type Spectra, Stft, type StftLayout, type StftOptions, stftLayout } from './dsp/stft.ts';
export { AdaptiveBeam } from './beam/adaptive-beam.ts';
export type { AdaptiveBeamOptions } from './beam/options.ts';
export {
  ChannelCheck,
  type ChannelCheckOptions,
  type ChannelFault,
  type ChannelFinding,
} from './channels/channel-check.ts';
export { Dereverberation, type DereverberationOptions } from './dereverb/dereverberation.ts';
export { SteeredBeam, type SteeredBeamOptions } from './beam/steered-beam.ts';

// The post-filter, and those of its stages that take settings.
export { SetNulling, ThresholdNulling } from './cepstrum/nulling.ts';
export type { CepstralSmoothing } from './cepstrum/recursion.ts';
export { CepstralSmoother } from './cepstrum/smoother.ts';
export { SubBandSmoother } from './cepstrum/sub-band-smoother.ts';
export { CepstralPresence } from './enhance/cepstral-presence.ts';
export type { Estimator, PostFilterFrame } from './enhance/estimator.ts';
export { GainSmoother } from './enhance/gain-smoother.ts';
export { LocalGlobalPresence } from './enhance/local-global-presence.ts';
export { GAIN_SMOOTHING, PRESENCE_SMOOTHING, SPEECH_SMOOTHING } from './enhance/parameters.ts';
export { PostFilter, type PostFilterSettings } from './enhance/post-filter.ts';
export { ENHANCER_PRESETS, type EnhancerPreset, enhancerPreset } from './enhance/presets.ts';
export { CepstralSnr, DecisionDirectedSnr } from './enhance/prior-snr.ts';
export { MinimumStatistics } from './noise/minimum-statistics.ts';
export { PresenceBasedTracker } from './noise/presence-based.ts';
export type { NoiseTracker } from './noise/tracker.ts';
