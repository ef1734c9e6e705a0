export * from '../arrays/index.js';
export type { Audio, AudioInput, Block, StreamFormat } from './dsp/audio.js';
export { resample } from './dsp/resampler.js';
export { type EnhanceOptions, Enhancer, enhance } from './pipeline/enhance.js';
export { Inspector, inspect } from './pipeline/inspect.js';
export { Locator, locate } from './pipeline/locate.js';
export { type PitchOptions, PitchTracker, trackPitch } from './pipeline/pitch.js';
export type { PitchContour, PitchFrame, PitchTrack } from './pitch/track.js';
