export type { StoredAudio } from '../formats/collect-audio.ts';
export { type ReadOptions, readAudio, type WavOptions, writeWav } from './audio-files.ts';
export {
  enhanceInWorker,
  findSpeechInWorker,
  inspectInWorker,
  locateInWorker,
  measureVoiceInWorker,
  separateInWorker,
  trackPitchInWorker,
  type WorkerOptions,
} from './in-worker.ts';
export { type MicrophoneOptions, type Microphones, openMicrophones } from './microphones.ts';
export type { VoiceChanges, VoiceEvents, VoicePitch } from './protocol.ts';
export { createVoiceNode, type VoiceNode, type VoiceNodeOptions } from './voice-node.ts';
