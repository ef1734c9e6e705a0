import { type AudioInput, toAudio } from '../dsp/audio.ts';
import type { EnhanceOptions } from '../pipeline/enhance.ts';
import type { InputOptions } from '../pipeline/input.ts';
import type { InspectOptions } from '../pipeline/inspect.ts';
import type { LocateOptions } from '../pipeline/locate.ts';
import type { PitchOptions } from '../pipeline/pitch.ts';
import type { SeparateOptions } from '../pipeline/separate.ts';
import type { SpeechOptions } from '../pipeline/speech.ts';
import type { VoiceOptions } from '../pipeline/voice.ts';
import { backgroundSource } from './background.generated.ts';
import type { JobName, JobRequest, JobResult, WorkerMessage } from './worker-jobs.ts';

/** How a job in a worker is watched and stopped. */
export interface WorkerOptions {
  /** Hears the share that is done. It rises, and ends at 1. */
  onProgress?: (share: number) => void;
  /** Ends the worker at once, and the promise rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Where `rahmonic/worklet.js` is served. Needed only where a content security policy forbids `blob:` workers. */
  workerUrl?: string | URL;
}

/**
 * `enhance` in a worker. The recording is read as the work goes on, so leave it unchanged meanwhile.
 *
 * @example
 * const clean = await enhanceInWorker(audio, { signal, onProgress: (share) => (bar.value = share) });
 */
export function enhanceInWorker(audio: AudioInput, options: Omit<EnhanceOptions, 'postFilter'> & WorkerOptions = {}) {
  return inWorker('enhance', audio, options);
}

/** `trackPitch` in a worker. */
export function trackPitchInWorker(audio: AudioInput, options: PitchOptions & WorkerOptions = {}) {
  return inWorker('trackPitch', audio, options);
}

/** `findSpeech` in a worker. */
export function findSpeechInWorker(audio: AudioInput, options: SpeechOptions & WorkerOptions = {}) {
  return inWorker('findSpeech', audio, options);
}

/** `separate` in a worker. */
export function separateInWorker(audio: AudioInput, options: SeparateOptions & WorkerOptions = {}) {
  return inWorker('separate', audio, options);
}

/** `locate` in a worker. */
export function locateInWorker(audio: AudioInput, options: LocateOptions & WorkerOptions) {
  return inWorker('locate', audio, options);
}

/** `inspect` in a worker. */
export function inspectInWorker(audio: AudioInput, options: InspectOptions & WorkerOptions = {}) {
  return inWorker('inspect', audio, options);
}

/** `measureVoice` in a worker. */
export function measureVoiceInWorker(audio: AudioInput, options: VoiceOptions & WorkerOptions = {}) {
  return inWorker('measureVoice', audio, options);
}

async function inWorker<Name extends JobName>(
  name: Name,
  audio: AudioInput,
  { onProgress, signal, workerUrl, onWarning, ...settings }: WorkerOptions & InputOptions = {},
): Promise<JobResult<Name>> {
  const { sampleRate, channels } = toAudio(audio);
  if (!globalThis.Worker) throw new Error(`There is no Web Worker here; call ${name} of 'rahmonic' instead.`);
  signal?.throwIfAborted();
  const options = { ...cloneable(settings), sampleRate, channelCount: channels.length };
  const request: JobRequest = { name, options, length: channels[0].length, hearsWarnings: onWarning !== undefined };
  const url = String(workerUrl ?? URL.createObjectURL(new Blob([backgroundSource], { type: 'text/javascript' })));
  const { promise, resolve, reject } = Promise.withResolvers<unknown>();
  const abort = () => reject(signal?.reason);
  let worker: Worker | undefined;

  function answer(data: WorkerMessage): void {
    if (data.type === 'read') {
      const block = channels.map((samples) => samples.slice(data.start, data.end));
      worker?.postMessage(block, { transfer: block.map(({ buffer }) => buffer) });
    } else if (data.type === 'progress') onProgress?.(data.share);
    else if (data.type === 'warning') onWarning?.(data.message);
    else if (data.type === 'done') resolve(data.result);
    else reject(data.error);
  }

  try {
    signal?.addEventListener('abort', abort);
    worker = new Worker(url);
    worker.onmessage = ({ data }) => answer(data);
    worker.onerror = () => reject(new Error(loadingAdvice(workerUrl)));
    worker.postMessage(request);
    const result = await promise;
    onProgress?.(1);
    return result as JobResult<Name>;
  } finally {
    signal?.removeEventListener('abort', abort);
    worker?.terminate();
    if (!workerUrl) URL.revokeObjectURL(url);
  }
}

/** Stages are code, and an AudioBuffer belongs to the page. */
function cloneable(settings: InputOptions & Pick<EnhanceOptions, 'postFilter'>): InputOptions {
  const { playback, postFilter } = settings;
  if (postFilter) throw new TypeError('A postFilter cannot cross to a worker; call enhance in a worker of your own.');
  return playback ? { ...settings, playback: toAudio(playback as AudioInput) } : settings;
}

function loadingAdvice(workerUrl?: string | URL): string {
  return workerUrl
    ? `Could not start a worker from ${workerUrl}; serve rahmonic/worklet.js there, as JavaScript.`
    : 'Could not start a worker from a blob; under a content security policy, serve rahmonic/worklet.js and pass its address as workerUrl.';
}
