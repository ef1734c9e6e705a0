import { existsSync, globSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { launch } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findChromium } from '../../bench/support/chromium.ts';
import { lacks } from '../support/programs.ts';
import { heldVowel } from '../web/held-vowel.ts';
import { describeExamplePage } from './example-page.ts';
import { serveSite } from './site.ts';
import { startSoundServer } from './sound-server.ts';
import { describeWebInterface } from './web-interface.ts';

function findFirefox() {
  const folders = process.env.PATH.split(delimiter);
  const places = ['firefox-esr', 'firefox'].flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.FIREFOX ?? places.find(existsSync);
}

// Playwright drives only its own build of Firefox, and Puppeteer the system's.
const BROWSERS = {
  Chromium: (downloadPath) => ({
    executablePath: findChromium(),
    downloadBehavior: { policy: 'allow', downloadPath },
    args: [
      '--no-sandbox',
      '--disable-gpu',
      '--disable-component-update',
      '--use-fake-ui-for-media-stream',
      '--allow-loopback-in-peer-connection',
    ],
  }),
  Firefox: (downloadPath) => ({
    browser: 'firefox',
    executablePath: findFirefox(),
    extraPrefsFirefox: {
      'browser.download.dir': downloadPath,
      'browser.download.folderList': 2,
      'browser.download.alwaysOpenPanel': false,
      'media.navigator.permission.disabled': true,
      'media.peerconnection.ice.loopback': true,
      'media.peerconnection.ice.obfuscate_host_addresses': false,
    },
  }),
};

/** Pages that use the package installed in `project`, in each browser, with microphones that hear a vowel of 150 Hz. */
export function describeBrowsers(project) {
  describe('in pages built by Vite', () => {
    let site: Awaited<ReturnType<typeof serveSite>>;
    beforeAll(async () => {
      site = await serveSite(project);
    });
    afterAll(() => site?.close());

    it('the manual’s tuner takes at most 25 kB gzipped, with all that it loads', () => {
      const sizes = globSync(join(site.tunerFolder, '**/*.*')).map((path) => gzipSync(readFileSync(path)).length);
      const total = sizes.reduce((sum, size) => sum + size);
      expect(total).toBeGreaterThan(5000);
      expect(total).toBeLessThan(25_000);
    });

    for (const name of Object.keys(BROWSERS)) describeBrowser(name, project, () => site);
  });
}

function describeBrowser(name, project, site) {
  const downloads = join(project, `${name}-downloads`);
  const options = BROWSERS[name](downloads);
  const isMissing = (!options.executablePath && !process.env.CI) || lacks('pulseaudio');

  describe.skipIf(isMissing)(name, { timeout: 240_000 }, () => {
    let browser: Awaited<ReturnType<typeof launch>>;
    let sound: Awaited<ReturnType<typeof startSoundServer>>;
    beforeAll(async () => {
      mkdirSync(downloads);
      sound = await startSoundServer(join(project, name), heldVowel({ hz: 150, channelCount: 2, seconds: 2 }));
      browser = await launch({ ...options, env: sound.env, timeout: 120_000 });
    });
    afterAll(async () => {
      await browser?.close();
      sound?.stop();
    });

    async function withPage(path, use) {
      const page = await browser.newPage();
      const errors = [];
      page.on('pageerror', (error) => errors.push(error));
      page.setDefaultTimeout(90_000);
      try {
        await page.goto(site().address + path);
        await page.mouse.click(1, 1);
        await use(page);
      } finally {
        await page.close();
      }
      // Firefox counts what a policy blocks among the page's errors.
      expect(errors.filter(({ message }) => !message.includes('Content-Security-Policy'))).toEqual([]);
    }

    describeWebInterface({ name, withPage, served: () => site().served });
    describeExamplePage({ withPage, downloads, sound: () => sound });
  });
}
