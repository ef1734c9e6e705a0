// Bundles the audio worklet into the plain file that is named, or else into a string that createVoiceNode loads as a blob.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['src/web/worklet.ts'],
  bundle: true,
  minify: true,
  target: 'es2022',
  write: false,
});
const source = outputFiles[0].text;
const path = process.argv[2];
if (path) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, source);
} else {
  writeFileSync('src/web/worklet.generated.ts', `export const workletSource: string = ${JSON.stringify(source)};\n`);
}
