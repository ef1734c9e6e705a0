export { estoi } from './estoi.js';
export { applyGains, type PresenceErrors, periodograms, presenceErrors, type TimeFrequencyMap } from './gains.js';
export { type GainScores, inferredGainScores } from './inferred-gains.js';
export { musicalNoise } from './musical-noise.js';
export { type PitchErrorCounts, type PitchErrors, pitchErrors, poolPitchErrors, type ScoredContour } from './pitch.js';
export { noiseReduction, segmentalSnr, siSdr, speechSnr } from './snr.js';
