// What the page can play. Each input gets a context of its own, and ends when the signal aborts.
// It gives its `source`, a `description`, and `keep(voice)`, which returns the function that makes the file to save.
import { enhanceInWorker, openMicrophones, readAudio, writeWav } from 'rahmonic/web';

/** The most that Web Audio carries. */
const MAX_CHANNELS = 32;

export async function useMicrophones({ signal, onLost }) {
  const context = contextUntil(signal);
  // The page plays the microphone itself, which a canceller would take for an echo.
  const microphones = await openMicrophones(context, { echoCancellation: false, onLost });
  if (signal.aborted) microphones.close();
  signal.addEventListener('abort', microphones.close);
  return {
    source: microphones.source,
    description: `${microphones.label}: ${count(microphones.channelCount)}.`,
    keep: (voice) => record(voice, signal),
  };
}

export async function playFile(file, { signal, onWarning }) {
  const audio = await readAudio(file, { onWarning });
  const { sampleRate, channels } = audio;
  if (channels[0].length === 0) throw new Error(`${file.name} holds no sound.`);
  if (channels.length > MAX_CHANNELS) onWarning(`The first ${MAX_CHANNELS} channels are played; saving uses all.`);
  const context = contextUntil(signal, { sampleRate });
  const played = channels.slice(0, MAX_CHANNELS);
  const buffer = context.createBuffer(played.length, played[0].length, sampleRate);
  for (const [channel, samples] of played.entries()) buffer.copyToChannel(samples, channel);

  // The whole file is at hand, so it gets the offline result, which is better than the live one.
  async function save(options) {
    const wav = await writeWav(await enhanceInWorker(audio, { ...options, onWarning }));
    return new File([wav], `${file.name.replace(/\.\w+$/, '')}-enhanced.wav`, wav);
  }
  return {
    source: new AudioBufferSourceNode(context, { buffer, loop: true }),
    description: `${file.name}: ${count(channels.length)}.`,
    keep: () => save,
  };
}

function contextUntil(signal, options) {
  signal.throwIfAborted();
  const context = new AudioContext(options);
  signal.addEventListener('abort', () => context.close());
  return context;
}

/** Records a node in the browser's own format. The function gives all that there is so far. */
function record(node, signal) {
  const recorder = new MediaRecorder(node.connect(node.context.createMediaStreamDestination()).stream);
  const parts = [];
  recorder.addEventListener('dataavailable', ({ data }) => parts.push(data));
  const next = (type) => new Promise((resolve) => recorder.addEventListener(type, resolve, { once: true }));
  const stopped = next('stop');
  signal.addEventListener('abort', () => recorder.stop());
  recorder.start();
  return async () => {
    if (!signal.aborted) recorder.requestData();
    await (signal.aborted ? stopped : next('dataavailable'));
    const type = parts[0].type;
    return new File(parts, `microphone-enhanced.${/\/(\w+)/.exec(type)?.[1] ?? 'webm'}`, { type });
  };
}

function count(channels) {
  return channels === 1 ? '1 channel' : `${channels} channels`;
}
