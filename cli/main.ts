#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { discardUnfinished } from '../src/node/output.ts';
import { exactArguments } from './arguments.ts';
import { endOnSignals } from './interrupt.ts';
import { reportError } from './messages.ts';
import { addForceFlag } from './output.ts';

/** Only the command that was named is loaded, which keeps start-up short. */
const COMMANDS: Record<string, () => Promise<{ register(program: Command): void }>> = {
  demo: () => import('./commands/demo.ts'),
  pitch: () => import('./commands/pitch.ts'),
  enhance: () => import('./commands/enhance.ts'),
  voice: () => import('./commands/voice.ts'),
  separate: () => import('./commands/separate.ts'),
  speech: () => import('./commands/speech.ts'),
  locate: () => import('./commands/locate.ts'),
  inspect: () => import('./commands/inspect.ts'),
  simulate: () => import('./commands/simulate.ts'),
  array: () => import('./commands/array.ts'),
  score: () => import('./commands/score.ts'),
};

enableCompileCache();
endOnSignals();
process.on('exit', () => discardUnfinished());
process.on('uncaughtException', (error) => {
  reportError(error);
  process.exit();
});

const program = new Command('rahmonic')
  .description('Pitch tracking, speech enhancement and simulation for microphone arrays.')
  .version(manifest.version);
const named = process.argv[2];
const loaders = Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]] : Object.values(COMMANDS);
for (const load of loaders) (await load()).register(program);
addForceFlag(program);
await program.parseAsync(exactArguments()).catch(reportError);
