// Bundles the command line into one script, and compiles that to bytecode for cli/launch.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Commander is needed at every start, so it is bundled; without the module through which it could run other programs. */
const packages = {
  name: 'packages',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
      if (path === 'node:child_process' && importer.includes('commander')) return { path, namespace: 'unused' };
      return path === 'commander' ? undefined : { external: true };
    });
    onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

export async function buildProgram(folder) {
  const outfile = join(folder, 'program.js');
  await build({
    entryPoints: ['./cli/main.ts'],
    outfile,
    bundle: true,
    platform: 'node',
    minify: true,
    target: 'es2022',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'programUrl' },
    banner: {
      js: `/* Includes commander.\n${readFileSync('node_modules/commander/LICENSE')}*/\n(function (require, programUrl) {`,
    },
    footer: { js: '})' },
    plugins: [packages],
  });
  // V8 would otherwise leave each function until its first call, and takes no bytecode that was saved under other flags.
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(outfile, 'utf8'));
  setFlagsFromString('--lazy');
  writeFileSync(join(folder, 'program.bytecode'), script.createCachedData());
}
