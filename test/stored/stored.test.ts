import { cpSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { makeUnlessDone } from '../../cli/batch/receipts.ts';
import { loadScene, readTemplate } from '../../cli/scenes/read-scene.ts';
import { simulate } from '../../sim/index.ts';
import { readArray, readAudio, readTrack } from '../../src/node/index.ts';
import { writeText } from '../../src/node/output.ts';
import { scratchFolder } from '../support/files.ts';

// These files were written by that release, and are never written again.
describe('what 0.1.0 stored', () => {
  const stored = (name) => join(import.meta.dirname, '0.1.0', name);

  it.each(['json', 'csv', 'Pitch', 'PitchTier'])('opens as a track: %s', async (extension) => {
    const { time, f0 } = await readTrack(stored(`track.${extension}`));
    expect([time.length, time[11], f0[0], f0[11]]).toEqual([12, 0.11, Math.fround(147.98), Math.fround(149.973)]);
  });

  it.each(['json', 'csv', 'xml'])('opens as an array: %s', async (extension) => {
    const { microphones, channels } = await readArray(stored(`array.${extension}`));
    expect(microphones.flat()).toEqual([-0.032, 0, 0, 0, -0.032, 0, 0.032, 0, 0, 0, 0.032, 0]);
    expect(channels).toEqual(extension === 'xml' ? undefined : [1, 2, 3, 4]);
  });

  it('opens as audio', async () => {
    const [wav, flac] = await Promise.all(['wav', 'flac'].map((extension) => readAudio(stored(`enhanced.${extension}`))));
    expect([wav.sampleRate, wav.channels[0].length]).toEqual([8000, 960]);
    expect(flac).toEqual(wav);
  });

  it('opens as a scene', async () => {
    const { template } = await readTemplate(stored('scene.json'));
    const { mixture, room } = simulate(await loadScene(template, stored('scene.json')));
    expect(mixture.channels.map(({ length }) => length)).toEqual([16000, 16000]);
    expect(room.size).toEqual([6, 5, 3]);
  });

  it("opens as a batch's receipt, by which its result is renewed unless it was edited", async () => {
    const file = scratchFolder();
    cpSync(stored('batch'), file(), { recursive: true });
    const renew = () =>
      makeUnlessDone({ input: file('in/take.wav'), result: 'take.csv' }, file('out'), { settings: {}, companions: [] }, (target) => writeText(target, 'new'));
    await expect(renew()).rejects.toThrow(/has been changed since/);
    // Git keeps no dates, so the result is given one, and the receipt is told it.
    utimesSync(file('out/take.csv'), 1e9, 1e9);
    const receipt = 'out/.rahmonic/take.csv.json';
    file(receipt, readFileSync(file(receipt), 'utf8').replace(/349 bytes at [\d.]+/, `349 bytes at ${statSync(file('out/take.csv')).mtimeMs}`));
    expect([await renew(), readFileSync(file('out/take.csv'), 'utf8')]).toEqual([true, 'new']);
  });
});
