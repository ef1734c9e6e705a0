import { Command } from 'commander';
import { version } from '../package.json';
import { discardUnfinished } from '../src/node/output.js';
import type { Task } from './batch/worker.js';
import { compileLightly } from './compiler.js';
import { endOnSignals } from './interrupt.js';
import { reportError } from './messages.js';
import { settle } from './settle.js';

/** Only the command that was named is loaded, which keeps start-up short. */
const COMMANDS: Record<string, () => Promise<{ register(program: Command): void }>> = {
  demo: () => import('./commands/demo.js'),
  pitch: () => import('./commands/pitch.js'),
  enhance: () => import('./commands/enhance.js'),
  locate: () => import('./commands/locate.js'),
  inspect: () => import('./commands/inspect.js'),
  simulate: () => import('./commands/simulate.js'),
  array: () => import('./commands/array.js'),
  score: () => import('./commands/score.js'),
};

async function parse(): Promise<void> {
  const program = new Command('rahmonic')
    .description('Pitch tracking, speech enhancement and simulation for microphone arrays.')
    .version(version);
  const named = process.argv[2];
  const loaders = Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]] : Object.values(COMMANDS);
  for (const load of loaders) (await load()).register(program);
  compileLightly();
  await program.parseAsync();
}

/** Runs the command line. */
export function main(): void {
  endOnSignals();
  process.on('exit', () => discardUnfinished());
  process.on('uncaughtException', (error) => {
    reportError(error);
    settle();
    process.exit();
  });
  parse().catch(reportError).finally(settle);
}

// What a batch asks of its workers, which load this same program.
export const runTask = async (task: Task) => (await import('./batch/worker.js')).runTask(task);
export { settle };
