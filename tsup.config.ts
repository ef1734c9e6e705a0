import { existsSync } from 'node:fs';
import { defineConfig } from 'tsup';

const present = (entries: Record<string, string>) =>
  Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path)));

const library = present({
  index: 'src/index.ts',
  node: 'src/node/index.ts',
  sim: 'sim/index.ts',
  web: 'src/web/index.ts',
});

export default defineConfig({
  entry: { ...library, ...present({ cli: 'cli/main.ts', 'batch-worker': 'cli/batch/worker.ts' }) },
  format: 'esm',
  target: 'es2022',
  dts: { entry: library },
  clean: true,
  removeNodeProtocol: false,
  esbuildPlugins: [
    {
      name: 'missing-commands',
      setup(build) {
        build.onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
          existsSync(`cli/${path.replace(/js$/, 'ts')}`) ? undefined : { path, namespace: 'missing' },
        );
        build.onLoad({ filter: /./, namespace: 'missing' }, () => ({ contents: 'export function register() {}' }));
      },
    },
  ],
});
