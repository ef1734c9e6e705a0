import type { EnhanceOptions } from '../pipeline/enhance.ts';
import type { PitchFrame } from '../pitch/track.ts';

export const PROCESSOR_NAME = 'rahmonic-voice';

/** The enhancer's options that are plain data, and so can cross to the audio thread. */
export type VoiceSettings = Pick<
  EnhanceOptions,
  | 'array'
  | 'channels'
  | 'azimuthDeg'
  | 'elevationDeg'
  | 'beamformer'
  | 'dereverberation'
  | 'method'
  | 'fmin'
  | 'fmax'
  | 'preset'
  | 'beamOnly'
  | 'maxAttenuationDb'
>;

/** One pitch frame. Its `time` is when its centre entered the node, on the context's clock. */
export type VoicePitch = Pick<PitchFrame, 'time' | 'f0' | 'confidence' | 'guess'>;

/** What the audio thread tells the node. The node's only message to it means "close". */
export type ProcessorMessage =
  | { type: 'ready'; latency: number }
  | { type: 'failed'; message: string }
  | { type: 'warning'; message: string }
  | { type: 'pitch'; pitch: VoicePitch };
