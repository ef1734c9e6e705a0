// Runs the bundled command line's two main jobs, and saves the bytecode that V8 made on the way for cli/launch.ts. That
// loads in half the time of all the program's bytecode. It has a process of its own, since the program takes one over.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';

const folder = process.argv[2];
const scratch = mkdtempSync(join(tmpdir(), 'rahmonic-'));
const [buzz, audio, track] = ['buzz.raw', 'buzz.wav', 'buzz.csv'].map((name) => join(scratch, name));
writeFileSync(
  buzz,
  Int16Array.from({ length: 16_000 }, (_, index) => 10 * (index % 100)),
);
const jobs = [
  ['enhance', buzz, '--raw', 'int16:16000:1', '-o', audio],
  ['pitch', audio, '-o', track],
];

const script = new Script(readFileSync(join(folder, 'program.js'), 'utf8'));
const load = createRequire(import.meta.url);
// V8 takes no bytecode that was saved under other flags.
const loadWithoutFlags = (name) => (name === 'node:v8' ? { setFlagsFromString() {} } : load(name));

process.on('beforeExit', () => {
  if (jobs.length === 0) {
    writeFileSync(join(folder, 'program.bytecode'), script.createCachedData());
    rmSync(scratch, { recursive: true });
    return;
  }
  process.argv.splice(2, Number.POSITIVE_INFINITY, ...jobs.shift());
  script
    .runInThisContext()(loadWithoutFlags, import.meta.url)
    .main();
});
