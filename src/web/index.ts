export { type MicrophoneOptions, type Microphones, openMicrophones } from './microphones.js';
export type { VoicePitch } from './protocol.js';
export { createVoiceNode, type VoiceNode, type VoiceNodeOptions } from './voice-node.js';
