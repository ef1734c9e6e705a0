// Bundles the command line into one script, and saves bytecode of that for cli/launch.ts.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';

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

/** Bundling turns constants into variables, which V8 must check at every use. This puts plain numbers in their place. */
const constants = {
  name: 'constants',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const define = {};
      const source = readFileSync(path, 'utf8').replace(/^const ([A-Z_]+) = (-?\d[\d._e-]*);$/gm, (_, name, value) => {
        define[name] = value.replaceAll('_', '');
        return '';
      });
      return { contents: (await transform(source, { loader: 'ts', define })).code };
    });
  },
};

/** `folder` already holds the library, in lib/. */
export async function buildProgram(folder) {
  await build({
    entryPoints: ['./cli/main.ts'],
    outfile: join(folder, 'program.js'),
    bundle: true,
    platform: 'node',
    minify: true,
    target: 'es2022',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'programUrl' },
    banner: {
      js: `/* Includes commander.\n${readFileSync('node_modules/commander/LICENSE')}*/\n(function (require, programUrl) { const module = {};`,
    },
    footer: { js: 'return module.exports; })' },
    plugins: [packages, constants],
  });
  await build({ entryPoints: ['./cli/launch.ts'], outfile: join(folder, 'cli.js'), format: 'cjs' });
  // The name cli.js is CommonJS only in a folder that says so, and the library's folder must then say otherwise.
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'commonjs' }));
  writeFileSync(join(folder, 'lib/package.json'), JSON.stringify({ type: 'module', sideEffects: false }));
  execFileSync(process.execPath, ['scripts/rehearse-program.mjs', folder], { stdio: 'inherit' });
}
