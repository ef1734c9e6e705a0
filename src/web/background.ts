// The one script of the voice node's worklet and of the workers, so that a page which uses both loads the chain once.
import { LiveVoice } from './live-voice.ts';
import { registerRenderer } from './processor.ts';
import { VOICE_PROCESSOR } from './protocol.ts';
import { serveJob } from './worker-jobs.ts';

if ('registerProcessor' in globalThis) registerRenderer(VOICE_PROCESSOR, LiveVoice);
else serveJob(globalThis);
