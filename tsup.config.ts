import { dirname } from 'node:path';
import { defineConfig } from 'tsup';
import { buildProgram } from './scripts/build-program.mjs';

const library = { index: 'src/index.ts', node: 'src/node/index.ts', sim: 'sim/index.ts', web: 'src/web/index.ts' };

export default defineConfig(({ outDir = 'dist/lib' }) => ({
  outDir,
  entry: { ...library, resolve: 'cli/resolve.ts' },
  format: 'esm',
  target: 'es2022',
  dts: { entry: library },
  // tsup leaves out dependencies by itself, but not optional ones.
  external: ['node-web-audio-api'],
  clean: true,
  removeNodeProtocol: false,
  onSuccess: () => buildProgram(dirname(outDir)),
}));
