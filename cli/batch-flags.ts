import { type Command, InvalidArgumentError } from 'commander';
import { countFlag } from './flags.ts';

export interface Shard {
  index: number;
  count: number;
}

/** The flags of every command that takes many recordings. */
export interface BatchFlags {
  output?: string;
  jobs?: number;
  shard?: Shard;
}

/** Adds `--jobs` and `--shard`. The command declares its own `-o`. */
export function addBatchFlags(command: Command): Command {
  return command
    .option(
      '--jobs <count>',
      'threads to work on, such as recordings of a batch at a time; one a core by default',
      countFlag,
    )
    .option('--shard <i/n>', 'do only the ith of n shares of a batch, such as 3/8', shardFlag);
}

/** Share 0 is share n, so that task numbers may count from 0 or from 1. */
export function shardFlag(text: string): Shard {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (!(count >= 1 && index <= count)) throw new InvalidArgumentError('Expected i/n with i from 1 to n, such as 3/8.');
  return { index, count };
}
