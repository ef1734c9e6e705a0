import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { build, type PreviewServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findChromium, launchChromium } from '../../bench/support/chromium.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { heldVowel } from '../web/held-vowel.ts';
import { CHECKOUT } from './install.ts';

/** The example page and a strict page, built by Vite for production against the package installed in `project`. */
export function describeBrowser(project) {
  describe.skipIf(!findChromium() && !process.env.CI)('in Chromium', () => {
    let browser: Browser;
    let server: PreviewServer;

    beforeAll(async () => {
      const root = join(project, 'site');
      cpSync(join(CHECKOUT, 'examples/live'), root, { recursive: true });
      cpSync(join(import.meta.dirname, 'fixtures/strict'), join(root, 'strict'), { recursive: true });
      const strictPage = readFileSync(join(root, 'strict/index.html'), 'utf8');
      writeFileSync(join(root, 'strict/no-wasm.html'), strictPage.replace(" 'wasm-unsafe-eval'", ''));
      const input = ['index.html', 'strict/index.html', 'strict/no-wasm.html'].map((page) => join(root, page));
      await build({ root, logLevel: 'error', build: { rolldownOptions: { input } } });
      server = await preview({ root, preview: { host: '127.0.0.1', port: 0 } });

      const microphone = join(project, 'microphone.wav');
      writeFileSync(microphone, encodeWav(heldVowel({ hz: 150, channelCount: 2, seconds: 4 })));
      browser = await launchChromium([
        '--use-fake-ui-for-media-stream',
        '--use-fake-device-for-media-stream',
        `--use-file-for-fake-audio-capture=${microphone}`,
      ]);
    });
    afterAll(async () => {
      await browser?.close();
      await server?.close();
    });

    async function withPage(path, use) {
      const page = await browser.newPage();
      const errors = [];
      page.on('pageerror', (error) => errors.push(error));
      await page.goto(server.resolvedUrls.local[0] + path);
      await use(page);
      await page.close();
      expect(errors).toEqual([]);
    }

    const showsPitch = (page, hz) =>
      page.waitForFunction((hz) => Math.abs(Number.parseFloat(document.querySelector('#pitch').value) - hz) < 2, hz);

    async function drop(page, name, bytes) {
      const dataTransfer = await page.evaluateHandle(
        ([name, base64]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
          return transfer;
        },
        [name, Buffer.from(bytes).toString('base64')],
      );
      await page.dispatchEvent('body', 'drop', { dataTransfer });
    }

    it('tracks the microphone on the example page, and draws the pitch', () =>
      withPage('', async (page) => {
        await page.click('#microphone');
        await showsPitch(page, 150);
        expect(await page.textContent('#status')).toContain('2 channels');
        await page.waitForFunction(() => {
          const { data } = document.querySelector('canvas').getContext('2d').getImageData(800, 325, 160, 8);
          return data.some((red, at) => at % 4 === 0 && red < 40 && data[at + 1] > 200);
        });
      }));

    it('takes a dropped file, and says when it is not audio', () =>
      withPage('', async (page) => {
        await drop(page, '<b>notes</b>.txt', Buffer.from('no sound'));
        await page.getByText('<b>notes</b>.txt is not audio').waitFor();
        await drop(page, 'four.wav', encodeWav(heldVowel({ hz: 220, channelCount: 4, seconds: 2 })));
        await page.check('[value=before]');
        await showsPitch(page, 220);
        expect(await page.textContent('#status')).toBe('four.wav: 4 channels.');
      }));

    it('opens the microphones with processing off, and tracks with no output connected', () =>
      withPage('strict/', async (page) => {
        await page.click('html');
        const settings = await page.evaluate(async () => {
          const context = new AudioContext();
          const { source } = await openMicrophones(context);
          const voice = await createVoiceNode(context, { workletUrl });
          source.connect(voice);
          await new Promise((done) => voice.addEventListener('pitch', ({ detail }) => detail.f0 > 0 && done()));
          return source.mediaStream.getAudioTracks()[0].getSettings();
        });
        expect(settings).toMatchObject({ echoCancellation: false, noiseSuppression: false, autoGainControl: false });
      }));

    it('gives sound and pitch again after its input is disconnected and returns with more channels', () =>
      withPage('strict/', async (page) => {
        await page.click('html');
        const peak = await page.evaluate(async () => {
          const context = new AudioContext();
          const voice = await createVoiceNode(context, { workletUrl });
          const analyser = voice.connect(new AnalyserNode(context));
          const hears = (hz) =>
            new Promise((done) =>
              voice.addEventListener('pitch', ({ detail }) => Math.abs(detail.f0 - hz) < 3 && done()),
            );
          const play = (frequency, numberOfInputs) => {
            const oscillator = new OscillatorNode(context, { type: 'sawtooth', frequency });
            const merger = new ChannelMergerNode(context, { numberOfInputs });
            for (let input = 0; input < numberOfInputs; input++) oscillator.connect(merger, 0, input);
            merger.connect(voice);
            oscillator.start();
            return merger;
          };
          const first = play(150, 1);
          await hears(150);
          first.disconnect();
          await hears(0);
          play(220, 4);
          await hears(220);
          const samples = new Float32Array(analyser.fftSize);
          analyser.getFloatTimeDomainData(samples);
          return Math.max(...samples);
        });
        expect(peak).toBeGreaterThan(0.01);
      }));

    it('rejects with the remedy when a content policy forbids the start, and can then try again', async () => {
      await withPage('strict/', async (page) => {
        const outcomes = await page.evaluate(async () => {
          const context = new OfflineAudioContext(1, 128, 48_000);
          const first = await createVoiceNode(context).catch((error) => error.message);
          return [first, (await createVoiceNode(context, { workletUrl })).latency > 0];
        });
        expect(outcomes).toEqual([expect.stringContaining('workletUrl'), true]);
      });
      await withPage('strict/no-wasm.html', async (page) => {
        const starting = page.evaluate(() => createVoiceNode(new AudioContext(), { workletUrl }));
        await expect(starting).rejects.toThrow('wasm-unsafe-eval');
      });
    });
  });
}
