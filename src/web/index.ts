export { type MicrophoneOptions, type Microphones, openMicrophones } from './microphones.ts';
export type { VoicePitch } from './protocol.ts';
export { createVoiceNode, type VoiceNode, type VoiceNodeOptions } from './voice-node.ts';
