// Times the worklet's processor on each 128-sample block, in a Chromium worker on a cross-origin-isolated page.
// Usage: node bench/realtime.ts [SECONDS], after npm run build.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { simulate } from '../sim/index.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { launchChromium } from './support/chromium.ts';
import { printTable } from './support/table.ts';

const SAMPLE_RATE = 48_000;
const BLOCK_MILLISECONDS = (1000 * 128) / SAMPLE_RATE;
const ARRAYS = ['line:2x0.1', 'ring:8x0.05'];

const seconds = Number(process.argv[2] ?? 60);
const files: Record<string, Buffer> = {
  '/worker.js': readFileSync(new URL('realtime-worker.js', import.meta.url)),
  '/worklet.js': readFileSync(new URL('../dist/worklet.js', import.meta.url)),
};

// Only an isolated page gets a clock with steps of 5 µs.
const server = createServer(({ url = '' }, response) => {
  response.writeHead(200, {
    'Content-Type': url.endsWith('.js') ? 'text/javascript' : 'text/html',
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Embedder-Policy': 'require-corp',
  });
  response.end(files[url] ?? '');
});

/** Runs in the page. */
function timeBlocks(format: { sampleRate: number; channelCount: number }): Promise<number[]> {
  const worker = new Worker('/worker.js');
  const { port1, port2 } = new MessageChannel();
  port1.start();
  worker.postMessage(format, [port2]);
  return new Promise((resolve, reject) => {
    worker.addEventListener('message', ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data)));
  });
}

function summarise(channelCount: number, milliseconds: number[]): string[] {
  const sorted = Float64Array.from(milliseconds).sort();
  const inTime = sorted.filter((taken) => taken < BLOCK_MILLISECONDS / 2).length / sorted.length;
  const mean = meanOf(sorted);
  const percentiles = [0.99, 0.999, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  return [
    `${channelCount}`,
    `${(100 * inTime).toFixed(2)} %`,
    ...[mean, ...percentiles].map((taken) => `${taken.toFixed(3)} ms`),
  ];
}

const browser = await launchChromium();
try {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const header = ['channels', 'blocks under half', 'mean', '99th percentile', '99.9th percentile', 'slowest'];
  const rows = [];
  for (const array of ARRAYS) {
    const scene = { array, sampleRate: SAMPLE_RATE, seconds, room: { rt60: 0.5 }, noises: [{ snrDb: 10 }] };
    const { channels } = simulate(scene).mixture;
    files['/samples'] = Buffer.concat(channels.map((samples) => new Uint8Array(samples.slice().buffer)));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    const milliseconds = await page.evaluate(timeBlocks, { sampleRate: SAMPLE_RATE, channelCount: channels.length });
    rows.push(summarise(channels.length, milliseconds));
    await page.close();
  }
  console.log(
    `Chromium ${browser.version()}, ${seconds} s at 48 kHz, from a cold start; a block lasts ${BLOCK_MILLISECONDS.toFixed(3)} ms.`,
  );
  printTable(header, rows);
} finally {
  server.close();
  await browser.close();
}
