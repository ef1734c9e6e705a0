import { type Block, checkBlock } from '../dsp/audio.ts';
import { vectors } from '../kernels/vectors.ts';
import type { AudioStream, Warn } from './audio-stream.ts';

/** The most samples, over all channels, of a block that is about to be written. */
export const BLOCK_SAMPLES = 2 ** 16;

/** Cuts long blocks short, refuses samples that are not finite, and counts those that full scale will clip. */
export async function* checkedBlocks(stream: AudioStream, clips: boolean, warn: Warn): AsyncGenerator<Block> {
  const step = Math.floor(BLOCK_SAMPLES / stream.channelCount);
  let position = 0;
  let clipped = 0;
  for await (const whole of stream.blocks) {
    checkBlock(whole, stream.channelCount);
    for (let start = 0; start < whole[0].length; start += step) {
      const block = whole.map((samples) => samples.subarray(start, start + step));
      for (const [channel, samples] of block.entries()) {
        const v = vectors();
        const magnitudes = v.abs(v.load(samples));
        const bad = Number.isFinite(v.sum(magnitudes)) ? -1 : samples.findIndex((sample) => !Number.isFinite(sample));
        if (bad >= 0) {
          const time = ((position + bad) / stream.sampleRate).toFixed(3);
          throw new RangeError(
            `Cannot write ${samples[bad]} in channel ${channel} at ${time} s; samples must be finite.`,
          );
        }
        if (clips && v.maximum(magnitudes) > 1) clipped += v.sum(v.greater(magnitudes, v.fill(samples.length, 1)));
      }
      position += block[0].length;
      yield block;
    }
  }
  if (clipped > 0) warn(`${clipped} samples were beyond full scale and were clipped; float32 WAV would keep them.`);
}
