import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'tsup';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

/** Builds the command line from the source for one test file, and gives a function that runs it to its end. */
export function commandLine() {
  // Inside node_modules, the build finds its dependencies.
  const cache = resolve('node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, 'cli-'));
  const path = join(outDir, 'cli.js');
  beforeAll(() => build({ outDir, silent: true }));
  afterAll(() => rmSync(outDir, { recursive: true, force: true }));

  const run = (args, options = {}) => {
    const result = spawnSync(process.execPath, [path, ...args.map(String)], { maxBuffer: 2 ** 28, ...options });
    return { status: result.status, bytes: result.stdout, stdout: `${result.stdout}`, stderr: `${result.stderr}` };
  };
  /** Leaves it running. `ended` gives the exit code or the signal's name. */
  const start = (args, options = {}) => {
    const child = spawn(process.execPath, [path, ...args.map(String)], options);
    const heard = { stdout: '', stderr: '' };
    for (const name of Object.keys(heard)) child[name].on('data', (part) => (heard[name] += part));
    child.stdin.on('error', () => {});
    onTestFinished(() => void child.kill('SIGKILL'));
    const ended = new Promise((done) => child.on('close', (status, signal) => done(signal ?? status)));
    return { child, heard, ended };
  };
  return Object.assign(run, { start, path });
}
