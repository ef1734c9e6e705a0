export type { Orientation, SourcePattern } from './device/transducer.ts';
export type { BeamFigures } from './layout/beam.ts';
export { type ComparisonOptions, compareLayouts, type LayoutScores } from './layout/compare.ts';
export type { FixedBeamformer, Look } from './layout/fixed-beams.ts';
export type { Goal } from './layout/goals.ts';
export type { Estimate } from './layout/interval.ts';
export type { LookSurvey, Looks, OverLooks } from './layout/looks.ts';
export {
  type BeamMeasures,
  type BeamOptions,
  type BeamPattern,
  beamPattern,
  type LayoutMeasures,
  type MeasureOptions,
  measureLayout,
} from './layout/measures.ts';
export { type FoundLayout, optimiseLayout, type SearchOptions } from './layout/optimise.ts';
export type { Outline } from './layout/outline.ts';
export type { MicrophoneErrors } from './microphone-errors.ts';
export type { NoiseKind } from './noise/sources.ts';
export { measureRt60 } from './room/decay.ts';
export type { Material } from './room/materials.ts';
export { type Drawable, type DrawnScene, drawScene, type SceneTemplate } from './scene/draw.ts';
export type { Loudspeaker, Noise, Place, Placement, Room, Scene, Talker, Timing } from './scene/scene.ts';
export { impulseResponses, type SimulatedTalker, type Simulation, simulate } from './scene/simulate.ts';
export type { Stem } from './scene/stems.ts';
export type { PitchSource } from './scene/talkers.ts';
export type { VoiceTraits } from './voice/traits.ts';
export { syntheticVoice, type Voice, type VoiceOptions } from './voice/voice.ts';
