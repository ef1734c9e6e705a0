// Bundles the reports' viewer into a string that each page carries, so that users install none of its libraries.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['cli/report/viewer/main.ts'],
  bundle: true,
  minify: true,
  target: 'es2022',
  write: false,
  banner: {
    js: `/* This script holds wavesurfer.js.\n${readFileSync('node_modules/wavesurfer.js/LICENSE', 'utf8')}*/`,
  },
});
const source = JSON.stringify(outputFiles[0].text);
writeFileSync('cli/report/viewer.generated.ts', `export const viewerSource: string = ${source};\n`);
