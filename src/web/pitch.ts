// The entry point `rahmonic/web/pitch`, which reaches nothing of the enhancer.
export { type MicrophoneOptions, type Microphones, openMicrophones } from './microphones.ts';
export { createPitchNode, type PitchNode, type PitchNodeOptions } from './pitch-node.ts';
export type { VoicePitch } from './protocol.ts';
