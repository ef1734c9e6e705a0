import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { readAudio } from '../../src/node/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';
import { snrDb } from '../support/signals.ts';
import { heldVowel } from '../web/held-vowel.ts';

const vowel = (hz, channelCount) => heldVowel({ hz, channelCount, seconds: 2, sampleRate: 16_000 });
const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);
const choose = async (page, path) => (await page.$('#file')).uploadFile(path);

const shows = (page, selector, words) =>
  page.waitForFunction((at, words) => document.querySelector(at).textContent.includes(words), {}, selector, words);

const showsPitch = (page, hz) =>
  page.waitForFunction((hz) => Math.abs(Number.parseFloat(document.querySelector('#pitch').value) - hz) < 2, {}, hz);

/** Waits until the picture's last pixels at a frequency hold a pitch mark, or else a bright harmonic. */
const draws = (page, hz, isMark) =>
  page.waitForFunction(
    (hz, isMark) => {
      const canvas = document.querySelector('canvas');
      const y = (canvas.height * Math.log(8000 / hz)) / Math.log(8000 / 50);
      const { data } = canvas.getContext('2d').getImageData(canvas.width - 30, y - 3, 30, 6);
      return data.some((red, at) => at % 4 === 0 && (isMark ? red < 40 && data[at + 1] > 200 : red > 200));
    },
    { polling: 100 },
    hz,
    isMark,
  );

/** Drops a file, and gives what the page shows at that moment. */
const drop = (page, name, bytes) =>
  page.evaluate(
    (name, base64) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      document.body.dispatchEvent(Object.assign(new Event('drop', { bubbles: true }), { dataTransfer }));
      const canvas = document.querySelector('canvas');
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const [status, warnings, pitch] = ['#status', '#warnings', '#pitch'].map(
        (at) => document.querySelector(at).textContent,
      );
      const { signal, save } = document.querySelector('form').elements;
      return { status, warnings, pitch, hasPicture: data.some(Boolean), signal: signal.value, canSave: !save.disabled };
    },
    name,
    Buffer.from(bytes).toString('base64'),
  );

export function describeExamplePage({ withPage, downloads, sound }) {
  async function save(page, pattern) {
    await page.click('#save');
    const isWhole = (path) => statSync(path).size > 0 && globSync(join(downloads, '*.{part,crdownload}')).length === 0;
    return vi.waitUntil(() => globSync(join(downloads, pattern)).find(isWhole), { timeout: 90_000, interval: 500 });
  }

  describe('the example page', () => {
    it('draws the microphone’s pitch, notices its loss, and saves what it heard', () =>
      withPage('', async (page) => {
        await page.click('#microphone');
        await showsPitch(page, 150);
        expect(await textOf(page, '#status')).toContain('2 channels');
        await draws(page, 150, true);
        // No system event tells Chromium of a virtual device, so it looks only when it is asked for the devices.
        await page.evaluate(() => setInterval(() => navigator.mediaDevices.enumerateDevices(), 1000));
        await sound().whileUnplugged(() => shows(page, '#status', 'was lost'));
        expect(await textOf(page, '#pitch')).toBe('none');
        expect(readFileSync(await save(page, 'microphone-enhanced.{webm,ogg}')).latin1Slice()).toContain('OpusHead');
      }));

    it('lists warnings apart, plays a good channel as Before, and leaves nothing for the next file', () =>
      withPage('', async (page) => {
        const audio = vowel(220, 4);
        audio.channels[0].fill(0);
        await drop(page, 'four.wav', encodeWav(audio).subarray(0, -800));
        await page.click('[value=before]');
        await shows(page, '#warnings', 'four.wav: The audio is cut off');
        await showsPitch(page, 220);
        await draws(page, 440, false);
        expect(await textOf(page, '#status')).toBe('four.wav: 4 channels.');

        expect(await drop(page, '<b>notes</b>.txt', Buffer.from('no sound'))).toEqual({
          status: 'Reading <b>notes</b>.txt…',
          warnings: '',
          pitch: 'none',
          hasPicture: false,
          signal: 'after',
          canSave: false,
        });
        await shows(page, '#status', '<b>notes</b>.txt: This is not WAV');
      }));

    it('plays one file twice, and saves its offline result', () =>
      withPage('', async (page) => {
        const path = scratchFolder()('my take.wav', encodeWav(vowel(180, 2)));
        for (const _ of ['first', 'second']) {
          await choose(page, path);
          await showsPitch(page, 180);
          expect(await page.$eval('#file', ({ value }) => value)).toBe('');
          await page.click('#stop');
          expect(await textOf(page, '#status')).toBe('Stopped.');
        }
        const saved = await readAudio(await save(page, 'my take-enhanced.wav'));
        expect(saved.sampleRate).toBe(16_000);
        expect(snrDb(enhance(await readAudio(path)).channels[0], saved.channels[0])).toBeGreaterThan(40);
      }));

    it.skipIf(lacks('ffmpeg'))('plays AIFF, 64-bit WAV, FLAC and MP3', () =>
      withPage('', async (page) => {
        const file = scratchFolder();
        const kinds = { 'a.aiff': 'pcm_s24be', 'b.wav': 'pcm_f64le', 'c.flac': 'flac', 'd.mp3': 'libmp3lame' };
        for (const [index, [name, codec]] of Object.entries(kinds).entries()) {
          const hz = 120 + 30 * index;
          const source = file('source.wav', encodeWav(vowel(hz, 1)));
          execFileSync('ffmpeg', ['-v', 'error', '-i', source, '-c:a', codec, file(name)]);
          await choose(page, file(name));
          await showsPitch(page, hz);
          expect(await textOf(page, '#status')).toBe(`${name}: 1 channel.`);
        }
      }),
    );

    it('fits a phone, also with a long name', () =>
      withPage('', async (page) => {
        await page.setViewport({ width: 320, height: 640 });
        await drop(page, `${'x'.repeat(80)}.wav`, encodeWav(vowel(150, 1)));
        await draws(page, 150, true);
        const sizes = await page.evaluate(() => ({
          overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
          button: Math.min(...[...document.querySelectorAll('button')].map(({ offsetHeight }) => offsetHeight)),
          shrinkage: document.querySelector('canvas').width - document.querySelector('canvas').clientWidth,
        }));
        expect(sizes).toEqual({ overflow: 0, button: 44, shrinkage: 0 });
      }));
  });
}
