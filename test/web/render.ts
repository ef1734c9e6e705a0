import { RATE } from '../support/signals.ts';

/** The context's time at which a renderer starts. */
export const START = 5;

/** A recording as parts of a second each. */
export function secondsOf({ channels, playback = [] }) {
  return Array.from({ length: channels[0].length / RATE }, (_, second) => {
    const cut = (samples) => samples.subarray(second * RATE, (second + 1) * RATE);
    return { channels: channels.map(cut), playback: playback.map(cut) };
  });
}

/** Plays one second of each part, in blocks as Web Audio does. `onSecond` is called before each. */
export function render(Renderer, parts, settings = {}, onSecond = undefined) {
  const messages = [];
  const renderer = new Renderer(RATE, settings, (message) => messages.push(structuredClone(message)));
  const output = new Float32Array(parts.length * RATE);
  for (let start = 0; start < output.length; start += 128) {
    if (start % RATE === 0) onSecond?.(renderer, start / RATE);
    const { channels, playback = [] } = parts[Math.floor(start / RATE)];
    const cut = (samples) => samples.slice(start % RATE, (start % RATE) + 128);
    renderer.render([channels.map(cut), playback.map(cut)], output.subarray(start, start + 128), START + start / RATE);
  }
  const events = (wanted) => messages.filter(({ name }) => name === wanted).map(({ detail }) => detail);
  return {
    aligned: output.subarray(renderer.latencySamples),
    events,
    pitches: events('pitch'),
    pitchAt: (seconds) => events('pitch').find(({ time }) => time >= START + seconds).f0,
    warnings: messages.filter(({ type }) => type === 'warning').map(({ message }) => message),
  };
}

/** A click is a step from one sample to the next that the sound does not have. */
export const largestStep = (samples) =>
  samples.reduce((largest, sample, index) => Math.max(largest, Math.abs(sample - (samples[index - 1] ?? sample))), 0);
