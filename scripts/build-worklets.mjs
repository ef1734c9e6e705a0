// Bundles the scripts of the other threads into plain files in the folder that is named, or else into strings to load as blobs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const SCRIPTS = [
  { entry: 'src/web/background', file: 'worklet.js', name: 'backgroundSource' },
  { entry: 'src/web/pitch-worklet', file: 'pitch-worklet.js', name: 'pitchWorkletSource' },
];

const folder = process.argv[2];
for (const { entry, file, name } of SCRIPTS) {
  const options = { entryPoints: [`${entry}.ts`], bundle: true, minify: true, target: 'es2022', write: false };
  const source = (await build(options)).outputFiles[0].text;
  if (folder) writeFileSync(join(folder, file), source);
  else writeFileSync(`${entry}.generated.ts`, `export const ${name}: string = ${JSON.stringify(source)};\n`);
}
