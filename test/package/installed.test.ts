import { cpSync, existsSync, globSync, lstatSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readAudio } from '../../src/node/index.ts';
import { rms } from '../support/signals.ts';
import { describeBrowsers } from './browser.ts';
import { CHECKOUT, installPackage, run } from './install.ts';

const scratch = mkdtempSync(join(tmpdir(), 'rahmonic-'));
const project = join(scratch, 'project');
let demoOutput = '';
let installedBytes = 0;

beforeAll(async () => {
  await installPackage(scratch);
  installedBytes = globSync('node_modules/**', { cwd: project })
    .map((path) => lstatSync(join(project, path)))
    .reduce((sum, { size }) => sum + size, 0);
  expect(existsSync(join(project, 'node_modules/node-web-audio-api'))).toBe(false);
  // The example of Web Audio in Node has its user install this.
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', 'node-web-audio-api');
  demoOutput = await run(project, join(project, 'node_modules/.bin/rahmonic'), 'demo');
});
afterAll(() => rmSync(scratch, { recursive: true }));

const examples = ['README.md', 'docs/live.md', 'docs/web.md'].flatMap((page) =>
  [...readFileSync(join(CHECKOUT, page), 'utf8').matchAll(/^```js( browser)?\n(.*?)^```/gms)].map(
    ([, browser, code], index) => ({ name: `${page.replace(/\W/g, '-')}-${index + 1}.js`, isBrowser: !!browser, code }),
  ),
);

/** A recording's length, and the levels of its louder and its quieter tenths of a second. */
async function levelsDb(name) {
  const { sampleRate, channels } = await readAudio(join(project, name));
  const [[samples], step] = [channels, sampleRate / 10];
  const levels = Float64Array.from(
    { length: samples.length / step },
    (_, index) => 20 * Math.log10(rms(samples.subarray(index * step, (index + 1) * step))),
  ).sort();
  const at = (share) => levels[Math.floor(share * levels.length)];
  return { seconds: samples.length / sampleRate, pauses: at(0.15), speech: at(0.9) };
}

// node-web-audio-api waits on another thread for every block, which is slow while other tests hold the cores.
describe('the installed package', { timeout: 300_000 }, () => {
  it('takes less than 35 MB with all that it needs', () => {
    expect(installedBytes).toBeGreaterThan(1e6);
    expect(installedBytes).toBeLessThan(35e6);
  });

  it('runs the demo', () => {
    expect(demoOutput).toContain('report.html');
    expect(existsSync(join(project, 'rahmonic-demo/report.html'))).toBe(true);
  });

  it.each(examples.filter(({ isBrowser }) => !isBrowser))('runs the example $name', async ({ name, code }) => {
    writeFileSync(join(project, name), code);
    const printed = await run(project, process.execPath, name);
    expect(printed).not.toMatch(/NaN|undefined/);
    const written = /writeAudio\('(.+?)'/.exec(code)?.[1];
    if (!written) return expect(printed).toMatch(/\d/);
    const [noisy, result] = await Promise.all(['rahmonic-demo/mixture.wav', written].map(levelsDb));
    expect(result.seconds).toBeCloseTo(noisy.seconds, 2);
    expect(result.speech).toBeGreaterThan(noisy.speech - 10);
    expect(result.speech - result.pauses).toBeGreaterThan(noisy.speech - noisy.pauses + 6);
  });

  it('has types for every entry point, which the browser examples obey', async () => {
    cpSync(join(import.meta.dirname, 'fixtures/consumer.ts'), join(project, 'consumer.ts'));
    const pages = examples.filter(({ isBrowser }) => isBrowser);
    for (const { name, code } of pages) writeFileSync(join(project, name), code);
    const compilerOptions = {
      module: 'nodenext',
      strict: true,
      checkJs: true,
      noEmit: true,
      typeRoots: [join(CHECKOUT, 'node_modules/@types')],
      types: ['node'],
    };
    const files = ['consumer.ts', ...pages.map(({ name }) => name)];
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
    expect(await run(project, join(CHECKOUT, 'node_modules/.bin/tsc'))).toBe('');
  });

  it.each(['rahmonic/web', 'rahmonic/web/pitch'])('can import %s on a server', async (entry) => {
    const code = `console.log(Object.keys(await import('${entry}')).join())`;
    expect(await run(project, process.execPath, '--input-type=module', '-e', code)).toContain('openMicrophones');
  });
});

describeBrowsers(project);
