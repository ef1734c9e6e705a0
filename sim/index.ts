export type { BeamFigures, FixedBeamformer, Look } from './layout/beam.js';
export { type ComparisonOptions, compareLayouts, type LayoutScores } from './layout/compare.js';
export type { Estimate } from './layout/interval.js';
export {
  type BeamMeasures,
  type BeamOptions,
  type BeamPattern,
  beamPattern,
  type LayoutMeasures,
  measureLayout,
} from './layout/measures.js';
export type { MicrophoneErrors } from './microphone-errors.js';
export type { NoiseKind } from './noise/sources.js';
export { measureRt60 } from './room/decay.js';
export type { Noise, Place, Placement, Room, Scene, Talker } from './scene/scene.js';
export { impulseResponses, type SimulatedTalker, type Simulation, simulate } from './scene/simulate.js';
export type { PitchSource } from './scene/talkers.js';
export type { VoiceTraits } from './voice/traits.js';
export { syntheticVoice, type Voice, type VoiceOptions } from './voice/voice.js';
