import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as node from '../../src/node/index.ts';
import { readAudio, writeWav } from '../../src/web/audio-files.ts';
import { scratchFolder } from '../support/files.ts';
import { audioOf, noise, snrDb } from '../support/signals.ts';

// An odd number of 24-bit samples needs a pad byte, and this many take several chunks.
const audio = audioOf(
  [1, 2, 3].map((seed) => noise(70_001, 0.1, seed)),
  44_100,
);

describe('audio files in a page', () => {
  it.each([
    ['int16', 75],
    ['int24', 120],
    ['float32', 300],
    ['float64', 300],
  ])('are written as %s WAV, which reads back with its rate and format', async (sampleFormat, leastDb) => {
    const blob = await writeWav(audio, { sampleFormat });
    const bytes = await blob.bytes();
    expect(new DataView(bytes.buffer).getUint32(4, true)).toBe(bytes.length - 8);
    for (const source of [blob, bytes, bytes.buffer]) {
      const read = await readAudio(source, { onWarning: expect.unreachable });
      expect(read).toMatchObject({ sampleRate: 44_100, sampleFormat });
      expect(snrDb(audio.channels[2], read.channels[2])).toBeGreaterThan(leastDb);
    }
    expect((await writeWav(await readAudio(blob))).size).toBe(blob.size);
  });

  it('are read from FLAC as Node reads them', async () => {
    const path = scratchFolder()('take.flac');
    await node.writeAudio(path, audio, { sampleFormat: 'int16' });
    const [ours, nodes] = [await readAudio(readFileSync(path)), await node.readAudio(path)];
    expect(snrDb(nodes.channels[1], ours.channels[1])).toBe(Infinity);
  });

  it('tell of a cut-off file and of clipping', async () => {
    const warnings = [];
    const onWarning = (message) => warnings.push(message);
    const blob = await writeWav(audioOf([Float32Array.of(0, 2, -2, 0.5)]), { sampleFormat: 'int16', onWarning });
    await readAudio(new File([blob.slice(0, -2)], 'cut.wav'), { onWarning });
    expect(warnings).toEqual([expect.stringMatching(/^2 samples/), expect.stringMatching(/^cut.wav: .*cut off/)]);
  });

  it('refuse what is not audio, by name', async () => {
    await expect(readAudio(new File(['no sound'], 'notes.txt'))).rejects.toThrow('notes.txt: This is not WAV');
    await expect(readAudio(new File([], 'none.wav'))).rejects.toThrow('none.wav: It is empty');
    await expect(readAudio('take.wav')).rejects.toThrow('fetch');
    await expect(writeWav(audioOf([Float32Array.of(Number.NaN)]))).rejects.toThrow('finite');
    await expect(writeWav(audio, { sampleFormat: 'mp3' })).rejects.toThrow('int16');
  });
});
