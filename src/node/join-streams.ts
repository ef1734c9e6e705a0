import { type Block, checkFormat } from '../dsp/audio.ts';
import { type AudioReader, closable } from '../formats/audio-stream.ts';
import { SAMPLE_BYTES } from '../formats/pcm.ts';

/** Reads several files side by side as one recording, with their channels in the order given. */
export async function joinStreams(
  paths: readonly string[],
  open: (path: string) => Promise<AudioReader>,
): Promise<AudioReader> {
  checkFormat({ channelCount: paths.length, sampleRate: 48_000 });
  const readers: AudioReader[] = [];
  const close = async () => void (await Promise.all(readers.map((reader) => reader.close())));
  try {
    for (const path of paths) readers.push(await open(path));
    checkAlike(paths, readers, 'sampleRate', 'Hz; resample them to one rate');
    checkAlike(paths, readers, 'frameCount', 'samples; trim them to one length');
    const [finest] = readers.toSorted((a, b) => SAMPLE_BYTES[b.sampleFormat] - SAMPLE_BYTES[a.sampleFormat]);
    const channelCount = readers.reduce((sum, reader) => sum + reader.channelCount, 0);
    const joined = closable({ ...finest, channelCount, blocks: sideBySide(paths, readers, close) }, close);
    checkFormat(joined);
    return joined;
  } catch (error) {
    await close();
    throw error;
  }
}

function checkAlike(
  paths: readonly string[],
  readers: AudioReader[],
  field: 'sampleRate' | 'frameCount',
  rest: string,
) {
  const values = readers.map((reader) => reader[field]);
  const first = values.findIndex((value) => value !== undefined);
  const odd = values.findIndex((value) => value !== undefined && value !== values[first]);
  if (odd < 0) return;
  throw new Error(
    `Cannot join ${paths[first]} with ${paths[odd]}: they have ${values[first]} and ${values[odd]} ${rest}.`,
  );
}

async function* sideBySide(paths: readonly string[], readers: AudioReader[], close: () => Promise<void>) {
  const sources = readers.map((reader) => reader.blocks[Symbol.asyncIterator]());
  const unread: (Block | undefined)[] = readers.map(() => [new Float32Array(0)]);
  try {
    for (;;) {
      for (const [index, source] of sources.entries()) {
        while (unread[index]?.[0].length === 0) unread[index] = (await source.next()).value;
      }
      const blocks = unread.filter((block) => block !== undefined);
      if (blocks.length === 0) return;
      if (blocks.length < paths.length) {
        throw new Error(`${paths[unread.indexOf(undefined)]} ends before the other files; trim them to one length.`);
      }
      const count = Math.min(...blocks.map((block) => block[0].length));
      yield blocks.flat().map((samples) => samples.subarray(0, count));
      for (const [index, block] of blocks.entries()) unread[index] = block.map((samples) => samples.subarray(count));
    }
  } finally {
    await close();
  }
}
