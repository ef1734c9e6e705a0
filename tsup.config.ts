import { defineConfig } from 'tsup';

export default defineConfig({
  entry: {
    index: 'src/index.ts',
    node: 'src/node/index.ts',
    sim: 'sim/index.ts',
    web: 'src/web/index.ts',
    'web-pitch': 'src/web/pitch.ts',
    cli: 'cli/main.ts',
    'batch-worker': 'cli/batch/worker.ts',
    'beam-worker': 'cli/jobs/beam-worker.ts',
    'scene-worker': 'cli/scenes/worker.ts',
  },
  format: 'esm',
  target: 'es2024',
  clean: true,
  removeNodeProtocol: false,
});
