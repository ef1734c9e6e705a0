import { createVoiceNode, openMicrophones } from 'rahmonic/web';
import { ScrollingSpectrogram } from './spectrogram.js';

const form = document.querySelector('form');
const status = document.querySelector('#status');
const pitch = document.querySelector('#pitch');

/** The graph that is playing. Each source gets a context of its own, and closing that ends all of it. */
let session;

async function useMicrophones(context) {
  const { source, channelCount, label, close } = await openMicrophones(context);
  return { source, close, description: `${label}: ${count(channelCount)}.` };
}

async function playFile(context, file) {
  const buffer = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(`${file.name} is not audio that this browser can read.`);
  });
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.start();
  return { source, close: () => source.stop(), description: `${file.name}: ${count(buffer.numberOfChannels)}.` };
}

async function start(openSource, listen) {
  stop();
  const current = { context: new AudioContext() };
  session = current;
  form.elements.stop.disabled = false;
  form.elements.listen.checked = listen;
  try {
    const voice = await createVoiceNode(current.context, { onWarning: show });
    current.input = await openSource(current.context);
    if (session !== current) return current.input.close();
    Object.assign(current, connect(current.context, current.input.source, voice));
    applySwitches();
    show(current.input.description);
  } catch (error) {
    if (session !== current) return;
    stop();
    show(error.message);
  }
}

function connect(context, source, voice) {
  // The first microphone is delayed like the enhanced signal, so that switching makes no jump.
  const firstChannel = { channelCount: 1, channelCountMode: 'explicit', channelInterpretation: 'discrete' };
  const delay = new DelayNode(context, { delayTime: voice.latency, ...firstChannel });
  const [before, after, speaker] = [0, 0, 0].map((gain) => new GainNode(context, { gain }));
  const spectrogram = new ScrollingSpectrogram(context, document.querySelector('canvas'));
  source.connect(delay).connect(before).connect(spectrogram.input);
  source.connect(voice).connect(after).connect(spectrogram.input);
  spectrogram.input.connect(speaker).connect(context.destination);
  voice.addEventListener('pitch', ({ detail: { time, f0 } }) => {
    if (f0 > 0) spectrogram.mark(time + voice.latency, f0);
    pitch.value = f0 > 0 ? `${f0.toFixed(0)} Hz` : 'none';
  });
  return { before, after, speaker };
}

function applySwitches() {
  if (!session?.speaker) return;
  const fade = (node, isOn) => node.gain.setTargetAtTime(isOn ? 1 : 0, session.context.currentTime, 0.01);
  fade(session.before, form.elements.signal.value === 'before');
  fade(session.after, form.elements.signal.value === 'after');
  fade(session.speaker, form.elements.listen.checked);
}

function stop() {
  session?.input?.close();
  session?.context.close();
  session = undefined;
  form.elements.stop.disabled = true;
  show('Stopped.');
}

function show(message) {
  status.textContent = message;
}

function count(channels) {
  return channels === 1 ? '1 channel' : `${channels} channels`;
}

function startFile(file) {
  if (file) start((context) => playFile(context, file), true);
}

form.elements.microphone.addEventListener('click', () => start(useMicrophones, false));
form.elements.stop.addEventListener('click', stop);
form.elements.file.addEventListener('change', ({ target }) => startFile(target.files[0]));
form.addEventListener('change', applySwitches);
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  startFile(event.dataTransfer.files[0]);
});
// A drop does not count as permission to play, so a click may have to follow.
document.addEventListener('click', () => session?.context.resume());
