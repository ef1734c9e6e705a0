export type { VoiceTraits } from './voice/traits.js';
export { syntheticVoice, type Voice, type VoiceOptions } from './voice/voice.js';
