import { createVoiceNode } from 'rahmonic/web';
import { playFile, useMicrophones } from './inputs.js';
import { labelAxis, ScrollingSpectrogram } from './spectrogram.js';

const [form, canvas, progress, status, pitch, speech, warnings] = [
  'form',
  'canvas',
  'progress',
  '#status',
  '#pitch',
  '#speech',
  '#warnings',
].map((selector) => document.querySelector(selector));
const controls = form.elements;

/** All that belongs to the last input. `playing` aborts when it stops, and `shown` when another takes its place. */
let session;

async function start(opening, listen, open) {
  clear();
  const current = { playing: new AbortController(), shown: new AbortController() };
  const { signal } = current.playing;
  session = current;
  status.textContent = opening;
  controls.stop.disabled = false;
  controls.listen.checked = listen;
  const onWarning = (message) => session === current && warn(message);
  try {
    const { source, description, keep } = await open({ signal, onWarning, onLost: stop });
    const voice = await createVoiceNode(source.context, { onWarning });
    signal.throwIfAborted();
    Object.assign(current, { voice, speaker: connect(source, voice, signal), makeFile: keep(voice) });
    applySwitches();
    source.start?.();
    controls.save.disabled = false;
    status.textContent = description;
  } catch (error) {
    if (!signal.aborted) stop(error.message);
  }
}

function connect(source, voice, signal) {
  const { context } = source;
  const speaker = new GainNode(context, { gain: 0 });
  const spectrogram = new ScrollingSpectrogram(context, canvas, signal);
  source.connect(voice).connect(spectrogram.input).connect(speaker).connect(context.destination);
  const showPitch = ({ detail: { time, f0 } }) => {
    if (f0 > 0) spectrogram.mark(time + voice.latency, f0);
    pitch.value = f0 > 0 ? `${f0.toFixed(0)} Hz` : 'none';
  };
  voice.addEventListener('pitch', showPitch, { signal });
  voice.addEventListener('speechstart', () => speech.toggleAttribute('hidden', false), { signal });
  voice.addEventListener('speechend', () => speech.toggleAttribute('hidden', true), { signal });
  return speaker;
}

function applySwitches() {
  if (!session?.voice || session.playing.signal.aborted) return;
  const { voice, speaker } = session;
  voice.update({ bypass: controls.signal.value === 'before', maxAttenuationDb: attenuationDb() });
  speaker.gain.setTargetAtTime(controls.listen.checked ? 1 : 0, voice.context.currentTime, 0.01);
}

/** The slider's end stands for no limit. */
function attenuationDb() {
  const { value, max } = controls.attenuation;
  return value === max ? Infinity : Number(value);
}

/** Ends the sound. The picture stays, and the result can still be saved. */
function stop(message) {
  session?.playing.abort();
  controls.stop.disabled = true;
  pitch.value = 'none';
  speech.hidden = true;
  status.textContent = message;
}

/** Leaves nothing of the last input. */
function clear() {
  stop('');
  session?.shown.abort();
  canvas.getContext('2d').reset();
  warnings.replaceChildren();
  controls.signal.value = 'after';
  controls.save.disabled = true;
  progress.hidden = true;
}

async function save() {
  const { signal } = session.shown;
  const showSaving = (isSaving) => {
    controls.save.disabled = isSaving;
    Object.assign(progress, { hidden: !isSaving, value: 0 });
  };
  showSaving(true);
  try {
    const onProgress = (value) => Object.assign(progress, { value });
    const file = await session.makeFile({ signal, onProgress, maxAttenuationDb: attenuationDb() });
    const href = URL.createObjectURL(file);
    signal.addEventListener('abort', () => URL.revokeObjectURL(href));
    Object.assign(document.createElement('a'), { href, download: file.name }).click();
  } catch (error) {
    if (!signal.aborted) warn(`Nothing was saved. ${error.message}`);
  }
  if (!signal.aborted) showSaving(false);
}

function warn(message) {
  if ([...warnings.children].some((item) => item.textContent === message)) return;
  warnings.appendChild(document.createElement('li')).textContent = message;
}

function startFile(file) {
  if (file) start(`Reading ${file.name}…`, true, (options) => playFile(file, options));
}

labelAxis(document.querySelector('#axis'));
controls.microphone.addEventListener('click', () => start('Opening the microphone…', false, useMicrophones));
controls.open.addEventListener('click', () => controls.file.click());
controls.stop.addEventListener('click', () => stop('Stopped.'));
controls.save.addEventListener('click', save);
controls.file.addEventListener('change', () => {
  startFile(controls.file.files[0]);
  // Otherwise choosing the same file again would be no change.
  controls.file.value = '';
});
form.addEventListener('input', applySwitches);
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  startFile(event.dataTransfer.files[0]);
});
// A drop does not count as permission to play, so a click may have to follow.
document.addEventListener('click', () => session?.playing.signal.aborted || session?.voice?.context.resume());
