import { type Audio, allocateChannels, copyBlock } from '../dsp/audio.ts';
import type { AudioStream } from './audio-stream.ts';
import type { SampleFormat } from './pcm.ts';

/** A recording, with the way its file stored it. */
export interface StoredAudio extends Audio {
  sampleFormat: SampleFormat;
}

/** Gathers the blocks of an open recording. */
export async function collectAudio(stream: AudioStream): Promise<StoredAudio> {
  const { sampleRate, channelCount, sampleFormat } = stream;
  let channels = allocateChannels(channelCount, 0);
  let length = 0;
  for await (const block of stream.blocks) {
    const needed = length + block[0].length;
    if (needed > channels[0].length) {
      // A header's count may be false, so it is believed only as far as samples have borne it out.
      const stated = stream.frameCount ?? 0;
      const larger = allocateChannels(channelCount, stated >= needed ? Math.min(stated, 64 * needed) : 2 * needed);
      copyBlock(larger, 0, channels, 0, length);
      channels = larger;
    }
    copyBlock(channels, length, block, 0, block[0].length);
    length = needed;
  }
  if (length < channels[0].length) channels = channels.map((samples) => samples.slice(0, length));
  return { sampleRate, channels, sampleFormat };
}
