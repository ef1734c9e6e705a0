import { join, parse } from 'node:path';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { withOutput } from '../../src/node/output.ts';
import { writeAudioStream } from '../../src/node/write-audio.ts';
import { protectInputs } from '../output.ts';
import { dataUrl } from './markup.ts';
import type { Sound } from './sound.ts';

/** Where a page's sounds and pictures are kept. Each method gives the address by which the page finds one. */
export interface Assets {
  addSound(name: string, sound: Sound, gain: number): Promise<string>;
  addPicture(name: string, png: Uint8Array): Promise<string>;
}

export function assetsInPage(sampleRate: number): Assets {
  return {
    async addSound(_name, sound, gain) {
      const samples = new Float32Array(sound.length);
      let filled = 0;
      for (const block of sound.blocks(gain)) {
        samples.set(block, filled);
        filled += block.length;
      }
      return dataUrl('audio/wav', encodeWav({ sampleRate, channels: [samples] }));
    },
    addPicture: async (_name, png) => dataUrl('image/png', png),
  };
}

/** Named as browsers name the folder of a saved page, which Windows moves along with it. */
export function folderBeside(page: string): string {
  return `${parse(page).name.toWellFormed()}_files`;
}

export function assetsBeside(page: string, sampleRate: number): Assets {
  const pathOf = (name: string) => join(parse(page).dir, folderBeside(page), name);
  const urlOf = (name: string) => `${encodeURIComponent(folderBeside(page))}/${name}`;
  return {
    async addSound(name, sound, gain) {
      async function* blocks() {
        for (const block of sound.blocks(gain)) yield [block];
      }
      protectInputs([], [pathOf(name)]);
      const format = { sampleRate, channelCount: 1, sampleFormat: 'int16', frameCount: sound.length } as const;
      await writeAudioStream(pathOf(name), { ...format, blocks: blocks() });
      return urlOf(name);
    },
    async addPicture(name, png) {
      await withOutput(pathOf(name), (output) => output.write(png));
      return urlOf(name);
    },
  };
}
