import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { findChromium, launchChromium } from '../../bench/support/chromium.ts';
import { warn } from '../../cli/messages.ts';
import { RecordingReport } from '../../cli/report/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { scratchFolder } from '../support/files.ts';

const RATE = 8000;
const LABEL = '</script><b>ɑː';
const TONE = new Float32Array(RATE).map((_, index) => Math.sin((2 * Math.PI * 1000 * index) / RATE));

/** A tone of 1 kHz, a track that rises by 10 Hz a second in every ten and is unsure at 7 s, and two intervals. */
async function savedReport({ seconds = 10, startSeconds = 0, name = 'take.html' } = {}) {
  const path = scratchFolder()(name);
  const report = new RecordingReport({ path, title: 'take', sampleRate: RATE, startSeconds, settings: { fmin: 75 } });
  for (let second = 0; second < seconds; second++) for (const add of [report.addInput, report.addOutput]) add(TONE);
  for (let frame = 0; frame < 100 * seconds; frame++) {
    const confidence = frame >= 700 && frame < 725 ? 0.6 : 1;
    report.addFrame({ time: frame / 100, f0: 100 + (frame % 1000) / 10, confidence });
  }
  const word = (start, end, label) => ({ start: startSeconds + start, end: startSeconds + end, label });
  report.addTiers([{ name: 'words', intervals: [word(2, 2.4, LABEL), word(4, 5, 'next')] }]);
  await report.save();
  return path;
}

describe.skipIf(!findChromium() && !process.env.CI)('a report in Chromium', () => {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(path, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1000, height: 900 }, ...options });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(pathToFileURL(path).href);
    const readout = () => page.textContent('#readout');
    await expect.poll(readout, { timeout: 10_000 }).toMatch(/ s/);
    const box = await page.locator('#stage .wrapper > canvas').boundingBox();
    return {
      page,
      readout,
      /** The place at a share of the width, this far down the lanes. */
      at: (share, y) => [box.x + share * box.width, box.y + y],
      selection: () => Promise.all(['#from', '#to'].map(async (field) => Number(await page.inputValue(field)))),
      press: async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      },
      /** The stretches of each sound that have been heard. */
      played: () =>
        page.$$eval('audio', (sounds) =>
          sounds.map(({ played, paused }) => (played.length && paused ? [played.start(0), played.end(0)] : [])),
        ),
    };
  }
  const near = (...times) => times.map((time) => expect.closeTo(time, 1));

  it("reads the file's time, the pitch and the label under the pointer", async () => {
    const { page, at, readout } = await open(await savedReport({ startSeconds: 60 }));
    await page.mouse.move(...at(0.22, 150));
    expect(await readout()).toMatch(
      /^62\.(19|20)\d s · pitch 122\.0 Hz \(100 % sure\) · words: <\/script><b>ɑː · pointer at/,
    );
  });

  it('draws the tone where the pointer reads its frequency', async () => {
    const { page, at, readout } = await open(await savedReport());
    const brightestRow = () =>
      page.locator('#stage .wrapper > canvas').evaluate((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(500, 90, 1, 130);
        const greens = data.filter((_, index) => index % 4 === 1);
        return Math.max(...greens) > 200 ? 90 + greens.indexOf(Math.max(...greens)) + 0.5 : 0;
      });
    await expect.poll(brightestRow).toBeGreaterThan(0);
    await page.mouse.move(...at(0.5, await brightestRow()));
    expect(Math.abs(Number(/pointer at (\d+)/.exec(await readout())[1]) - 1000)).toBeLessThan(50);
  });

  it('plays just the stretch that was dragged out, before and after', async () => {
    const { page, at, selection, played } = await open(await savedReport());
    // The second drag starts inside the first one's selection.
    for (const [from, to] of [
      [0.9, 0.5],
      [0.6, 0.64],
    ]) {
      await page.mouse.move(...at(from, 150));
      await page.mouse.down();
      await page.mouse.move(...at(to, 150), { steps: 4 });
      await page.mouse.up();
    }
    expect(await selection()).toEqual(near(6, 6.4));
    for (const [place, name] of ['Input', 'Enhanced'].entries()) {
      await page.getByRole('button', { name }).click();
      await expect.poll(async () => (await played())[place][0], { timeout: 5000 }).toBeCloseTo(6, 1);
      // A busy machine stops late.
      expect((await played())[place][1]).toSatisfy((end) => end > 6.35 && end < 7);
    }
  });

  it('is worked by keyboard', async () => {
    const { page, at, press, readout, selection } = await open(await savedReport());
    await press('i', 'i');
    expect(await selection()).toEqual([4, 5]);
    await press('Shift+I');
    expect(await selection()).toEqual([2, 2.4]);
    await press('u');
    expect(await selection()).toEqual([7, 7.24]);
    expect(await readout()).toMatch(/60 % sure.* uncertain stretch 1 of 1/);
    await press('s');
    await page.mouse.move(...at(0.95, 150));
    expect(Number.parseFloat(await readout())).toBeCloseTo(7.24, 2);
    await press('a', 'Escape', 'Home', 'ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight');
    expect(await selection()).toEqual([0.1, 0.3]);
  });

  it('fits a phone, where a tap selects an interval', async () => {
    const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
    const { page, at, selection } = await open(await savedReport(), phone);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.touchscreen.tap(...at(0.45, 50));
    await expect.poll(selection).toEqual([4, 5]);
  });

  it('plays a long recording from the folder beside it, and says so if that is gone', async () => {
    const path = await savedReport({ seconds: 630, name: 'take #1.html' });
    const { page, press, played } = await open(path);
    await page.fill('#from', '620');
    await page.fill('#to', '620.2');
    await press('Tab', '2');
    await expect.poll(async () => (await played())[1][0], { timeout: 5000 }).toBeCloseTo(620, 1);
    rmSync(path.replace('.html', '_files'), { recursive: true });
    await page.reload();
    await expect
      .poll(() => page.getByRole('alert').allTextContents())
      .toEqual([expect.stringContaining('take #1_files')]);
  });

  it('states the version, the settings and the warnings', async () => {
    warn('Channel 3 is dead.');
    const text = await (await open(await savedReport())).page.innerText('body');
    for (const part of [`Rahmonic ${manifest.version}`, 'fmin\n75', 'Channel 3 is dead.']) expect(text).toContain(part);
  });
});
