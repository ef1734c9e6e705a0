// Times the worklet's processor on each 128-sample block, in a Chromium worker on a cross-origin-isolated page.
// Usage: node bench/realtime.ts [SECONDS] [WORDS OF THE ROWS' NAMES], after npm run build.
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
const ECHO = { delaySeconds: 0.1, distortion: 1, driftPpm: 50 };
const [PAIR, RING] = ['line:2x0.1', 'ring:8x0.05'];
const ROWS = [
  { name: '2 channels', array: PAIR },
  { name: '8 channels', array: RING },
  { name: '2 channels, mono playback', array: PAIR, loudspeakerCount: 1 },
  { name: '2 channels, stereo playback', array: PAIR, loudspeakerCount: 2 },
  { name: '8 channels, mono playback', array: RING, loudspeakerCount: 1 },
  { name: '8 channels, talkers', array: RING, hasTalkers: true },
  { name: 'pitch node', array: PAIR, script: '/pitch-worklet.js' },
];

const seconds = Number(process.argv[2] ?? 60);
const files: Record<string, Buffer> = {
  '/worker.js': readFileSync(new URL('realtime-worker.js', import.meta.url)),
  '/worklet.js': readFileSync(new URL('../dist/worklet.js', import.meta.url)),
  '/pitch-worklet.js': readFileSync(new URL('../dist/pitch-worklet.js', import.meta.url)),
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
function timeBlocks(job: object): Promise<number[]> {
  const worker = new Worker('/worker.js');
  const { port1, port2 } = new MessageChannel();
  port1.start();
  worker.postMessage(job, [port2]);
  return new Promise((resolve, reject) => {
    worker.addEventListener('message', ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data)));
  });
}

function summarise(name: string, milliseconds: number[]): string[] {
  const sorted = Float64Array.from(milliseconds).sort();
  const inTime = sorted.filter((taken) => taken < BLOCK_MILLISECONDS / 2).length / sorted.length;
  const mean = meanOf(sorted);
  const percentiles = [0.99, 0.999, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  return [name, `${(100 * inTime).toFixed(2)} %`, ...[mean, ...percentiles].map((taken) => `${taken.toFixed(3)} ms`)];
}

const browser = await launchChromium();
try {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const header = ['node', 'blocks under half', 'mean', '99th percentile', '99.9th percentile', 'slowest'];
  const rows = [];
  for (const { name, array, loudspeakerCount = 0, hasTalkers, script = '/worklet.js' } of ROWS) {
    if (!name.includes(process.argv[3] ?? '')) continue;
    const loudspeakers = Array.from({ length: loudspeakerCount }, (_, side) => ({
      ...ECHO,
      azimuthDeg: 60 + 70 * side,
    }));
    const scene = {
      array,
      sampleRate: SAMPLE_RATE,
      seconds,
      room: { rt60: 0.5 },
      noises: [{ snrDb: 10 }],
      loudspeakers,
    };
    const simulation = simulate(scene);
    const inputs = [simulation.mixture.channels, simulation.playback?.channels ?? []];
    files['/samples'] = Buffer.concat(inputs.flat().map((samples) => new Uint8Array(samples.slice().buffer)));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    const milliseconds = await page.evaluate(timeBlocks, {
      sampleRate: SAMPLE_RATE,
      inputChannelCounts: inputs.map(({ length }) => length),
      script,
      processorOptions: {
        ...(loudspeakerCount > 0 && { hasPlayback: true, playbackChannelCount: loudspeakerCount }),
        ...(hasTalkers && { talkers: true, array: simulation.array }),
      },
    });
    rows.push(summarise(name, milliseconds));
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
