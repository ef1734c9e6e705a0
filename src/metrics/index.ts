export { type DiarizationErrors, diarizationErrors, type Turn } from './diarization.ts';
export { estoi } from './estoi.ts';
export { applyGains, type PresenceErrors, periodograms, presenceErrors, type TimeFrequencyMap } from './gains.ts';
export { type GainScores, inferredGainScores } from './inferred-gains.ts';
export { musicalNoise } from './musical-noise.ts';
export { type PitchErrorCounts, type PitchErrors, pitchErrors, poolPitchErrors, type ScoredContour } from './pitch.ts';
export { noiseReduction, segmentalSnr, siSdr, speechSnr } from './snr.ts';
