import type { LocatedTalker } from '../direction/tracks.ts';
import type { EnhanceOptions } from '../pipeline/enhance.ts';
import type { LightFrame } from '../pitch/light/tracker.ts';

export const VOICE_PROCESSOR = 'rahmonic-voice';
export const PITCH_PROCESSOR = 'rahmonic-pitch';

/** The enhancer's options that are plain data, and so can cross to the audio thread. */
export interface VoiceSettings
  extends Pick<
    EnhanceOptions,
    | 'array'
    | 'channels'
    | 'playbackChannels'
    | 'azimuthDeg'
    | 'elevationDeg'
    | 'beamformer'
    | 'dereverberation'
    | 'method'
    | 'model'
    | 'fmin'
    | 'fmax'
    | 'preset'
    | 'beamOnly'
    | 'maxAttenuationDb'
    | 'loudnessLufs'
  > {
  /** The loudspeakers that play the second input. Default 2; 1 halves the work of cancelling. */
  playbackChannelCount?: number;
  /** Gives the first microphone that has sound in place of the result, equally late. The enhancer goes on learning. */
  bypass?: boolean;
  /** Sends `talkers` events, which needs the array. */
  talkers?: boolean;
}

/** What can change while a voice node runs. What is left out stays as it is. */
export interface VoiceChanges extends Pick<VoiceSettings, 'bypass' | 'maxAttenuationDb' | 'elevationDeg'> {
  /** Turns the beam, which needs the array. With `null` it follows whoever speaks. */
  azimuthDeg?: number | null;
}

/** One pitch frame. Its `time` is when its centre entered the node, on the context's clock. */
export type VoicePitch = LightFrame;

/** The `detail` of each of a voice node's events. */
export interface VoiceEvents {
  pitch: VoicePitch;
  /** Told once speech or a pause has lasted long enough. `time` is when it began, on the context's clock. */
  speechstart: { time: number };
  speechend: { time: number };
  /** Four times a second, those who speak, the strongest first. `time` is on the context's clock. */
  talkers: { time: number; talkers: LocatedTalker[] };
}

/** What the audio thread tells a node: its events, and in order the answer to its start and to each change. */
export type ProcessorMessage =
  | { type: 'done'; latency: number }
  | { type: 'failed'; error: Pick<Error, 'name' | 'message'> }
  | { type: 'warning'; message: string }
  | { type: 'event'; name: keyof VoiceEvents; detail: VoiceEvents[keyof VoiceEvents] };

export type Post = (message: ProcessorMessage) => void;
