// The pitch node's script on the audio thread.
import { LivePitch } from './live-pitch.ts';
import { registerRenderer } from './processor.ts';
import { PITCH_PROCESSOR } from './protocol.ts';

registerRenderer(PITCH_PROCESSOR, LivePitch);
