import { registerFlacEncoder } from '@mediabunny/flac-encoder';
import { AudioSample, AudioSampleSource, FlacOutputFormat, Output as Muxer, StreamTarget } from 'mediabunny';
import type { AudioStream } from '../formats/audio-stream.ts';
import { encodePcm, interleave, SAMPLE_BYTES } from '../formats/pcm.ts';
import { SOFTWARE } from '../formats/signatures.ts';
import type { Output } from './output.ts';

const SAMPLE_RATES = [8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000];
const MAX_CHANNELS = 8;

/** Writes FLAC with 16 bits for samples that have no more, and otherwise with 24. */
export async function writeFlac(output: Output, stream: AudioStream): Promise<void> {
  const { sampleRate, channelCount: numberOfChannels } = stream;
  if (numberOfChannels > MAX_CHANNELS || !SAMPLE_RATES.includes(sampleRate)) {
    throw new RangeError(
      `FLAC is written with up to ${MAX_CHANNELS} channels at ${SAMPLE_RATES.join(', ')} Hz, not ${numberOfChannels} at ${sampleRate} Hz; write WAV instead.`,
    );
  }
  registerFlacEncoder();
  const target = new WritableStream({
    write: ({ data, position }) => (output.overwrite ? output.overwrite(data, position) : output.write(data)),
  });
  const muxer = new Muxer({
    format: new FlacOutputFormat({ appendOnly: !output.overwrite }),
    target: new StreamTarget(target),
  });
  muxer.setMetadataTags({ raw: { ENCODER: SOFTWARE } });
  const source = new AudioSampleSource({ codec: 'flac' });
  muxer.addAudioTrack(source);
  let position = 0;

  async function add(values: Float32Array): Promise<void> {
    const timestamp = position / sampleRate;
    const sample = new AudioSample({ ...integers(values, stream), numberOfChannels, sampleRate, timestamp });
    position += sample.numberOfFrames;
    await source.add(sample).finally(() => sample.close());
  }

  try {
    await muxer.start();
    for await (const block of stream.blocks) await add(interleave(block));
    if (position === 0) throw new RangeError('A recording of no samples cannot be written as FLAC; write WAV instead.');
    await muxer.finalize();
  } catch (error) {
    await muxer.cancel().catch(() => {});
    throw error;
  }
}

/** The encoder keeps the top 24 bits of 32, so the rounding is done here. */
function integers(values: Float32Array, { sampleFormat }: AudioStream) {
  if (SAMPLE_BYTES[sampleFormat] <= 2) return { format: 's16', data: encodePcm(values, 'int16') } as const;
  const data = new Int32Array(values.length);
  for (let i = 0; i < data.length; i++) {
    data[i] = Math.max(-(2 ** 23), Math.min(2 ** 23 - 1, Math.floor(values[i] * 2 ** 23 + 0.5))) << 8;
  }
  return { format: 's32', data } as const;
}
