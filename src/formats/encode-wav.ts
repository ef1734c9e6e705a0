import type { Audio } from '../dsp/audio.ts';
import { encodePcm, interleave } from './pcm.ts';
import { wavHeader } from './wav-header.ts';

/** A short recording as the bytes of a 16-bit WAV file, which every browser plays. */
export function encodeWav({ sampleRate, channels }: Audio): Uint8Array {
  const format = { sampleRate, channelCount: channels.length, sampleFormat: 'int16' } as const;
  const header = wavHeader(format, channels[0].length, false);
  const samples = encodePcm(interleave(channels), format.sampleFormat);
  const bytes = new Uint8Array(header.length + samples.length);
  bytes.set(header);
  bytes.set(samples, header.length);
  return bytes;
}
