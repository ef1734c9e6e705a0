// How long the report of an hour takes to open in Chromium, until its spectrogram is drawn. The target is 3 s.
//   node bench/report.ts
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RecordingReport } from '../cli/report/index.ts';
import { syntheticVoice } from '../sim/index.ts';
import { trackPitch } from '../src/index.ts';
import { launchChromium } from './support/chromium.ts';

const sampleRate = 16_000;
using scratch = mkdtempDisposableSync(join(tmpdir(), 'rahmonic-'));
const path = join(scratch.path, 'hour.html');
const { samples } = syntheticVoice({ sampleRate, seconds: 60 });
const { time, f0, confidence } = trackPitch({ sampleRate, channels: [samples] });
const report = new RecordingReport({ path, title: 'An hour', sampleRate });
for (let start = 0; start < 3600; start += 60) {
  report.addInput(samples);
  for (const at of time.keys()) report.addFrame({ time: start + time[at], f0: f0[at], confidence: confidence[at] });
}
const intervals = Array.from({ length: 36_000 }, (_, at) => ({ start: at / 10, end: (at + 1) / 10, label: 'a' }));
report.addTiers([{ name: 'phones', intervals }]);
await report.save();

await using browser = await launchChromium();
for (let round = 0; round < 3; round++) {
  await using page = await browser.newPage();
  // The overview is the one picture that the first view needs.
  await page.addInitScript(() => {
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (...parameters: unknown[]) {
      Reflect.apply(drawImage, this, parameters);
      if (parameters[0] instanceof HTMLImageElement) requestAnimationFrame(() => performance.mark('drawn'));
    };
  });
  await page.goto(pathToFileURL(path).href);
  const drawn = await page.waitForFunction(() => performance.getEntriesByName('drawn')[0]?.startTime);
  console.log(`Open after ${((await drawn.jsonValue()) / 1000).toFixed(2)} s`);
}
