import { simulate } from '../../sim/index.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { encodePcm, interleave } from '../../src/formats/pcm.ts';
import { wavHeader } from '../../src/formats/wav-header.ts';

export const RATE = 16000;

/** A held vowel, the same in every channel but for a trace of noise. */
export function vowel(f0, seconds = 0.5, channelCount = 1) {
  const sample = (channel, i) => {
    let sum = 0.002 * Math.sin((channel + 1.3) * i * i);
    for (let n = 1; n * f0 < 3000; n++) sum += (0.1 / n) * Math.sin((2 * Math.PI * n * f0 * i) / RATE);
    return sum;
  };
  const length = Math.round(seconds * RATE);
  const channels = Array.from({ length: channelCount }, (_, c) =>
    Float32Array.from({ length }, (_, i) => sample(c, i)),
  );
  return { sampleRate: RATE, channels };
}

export const vowelWav = (...args) => encodeWav(vowel(...args));

/** Unlike the product's writer, this lets a NaN through. */
export function floatWav({ sampleRate, channels }) {
  const header = wavHeader(
    { sampleRate, channelCount: channels.length, sampleFormat: 'float32' },
    channels[0].length,
    false,
  );
  return Buffer.concat([header, encodePcm(interleave(channels), 'float32')]);
}

/** The six channels of a ReSpeaker: a 333 Hz decoy where its processed sound goes, the microphones, and silence. */
export function respeaker(azimuthDeg, seconds = 3) {
  const scene = { array: 'respeaker-usb', seconds, seed: 2, talkers: [{ azimuthDeg }], noises: [{ snrDb: 15 }] };
  const { mixture, pitch, dry } = simulate(scene);
  const channels = [vowel(333, seconds).channels[0], ...mixture.channels, new Float32Array(seconds * RATE)];
  return { sampleRate: RATE, channels, pitch, dry: dry.channels[0] };
}

/** The middle value of the voiced frames' pitch, to the nearest hertz. */
export function typicalPitch(csv) {
  const [head, ...rows] = csv
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const pitches = rows.map((row) => Number(row[head.indexOf('f0')])).filter(Boolean);
  return Math.round(pitches.sort((a, b) => a - b)[pitches.length >> 1]);
}
