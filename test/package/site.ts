import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, preview } from 'vite';
import { CHECKOUT } from './install.ts';

/** The example of the manual that holds these words. */
function manualExample(words) {
  const examples = readFileSync(join(CHECKOUT, 'docs/web.md'), 'utf8').matchAll(/^```js browser\n(.*?)^```/gms);
  return [...examples].find(([, code]) => code.includes(words))[1];
}

/**
 * Builds pages for production with Vite, against the package installed in `project`, and serves them: the example page,
 * the manual's tuner and call, and pages with and without a content policy that give tests the whole interface.
 */
export async function serveSite(project) {
  const root = join(project, 'site');
  cpSync(join(CHECKOUT, 'examples/live'), root, { recursive: true });
  for (const page of ['strict', 'tuner']) {
    cpSync(join(import.meta.dirname, 'fixtures', page), join(root, page), { recursive: true });
  }
  const strictPage = readFileSync(join(root, 'strict/index.html'), 'utf8');
  mkdirSync(join(root, 'open'), { recursive: true });
  const files = {
    'strict/no-wasm.html': strictPage.replace(" 'wasm-unsafe-eval'", ''),
    'open/index.html': strictPage.replace(/<meta.*>/, ''),
    'open/main.js': `import '../strict/main.js';\n${manualExample('function joinCall')}window.joinCall = joinCall;\n`,
    'tuner/main.js': manualExample('createPitchNode'),
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
  const input = ['', 'strict/', 'open/'].map((folder) => join(root, folder, 'index.html'));
  const rolldownOptions = { input: [...input, join(root, 'strict/no-wasm.html')] };
  await build({ root, logLevel: 'error', build: { rolldownOptions } });
  // The tuner is an app of its own, so that its size is that of all its files.
  const tunerFolder = join(root, 'dist/tuner');
  await build({ root: join(root, 'tuner'), base: './', logLevel: 'error', build: { outDir: tunerFolder } });
  const server = await preview({ root, preview: { host: '127.0.0.1', port: 0 } });
  return {
    address: server.resolvedUrls.local[0],
    served: join(root, 'dist'),
    tunerFolder,
    close: () => server.close(),
  };
}
