import { InvalidArgumentError, Option } from 'commander';
import { MAX_CHANNELS } from '../src/dsp/audio.ts';

/** Parses a flag's value as a finite number. */
export function numberFlag(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (!Number.isFinite(value)) throw new InvalidArgumentError('Expected a number, such as 90 or -12.5.');
  return value;
}

/** Parses a flag's value as a whole number from 1 up. */
export function countFlag(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number from 1 up.');
  return Number(text);
}

/** Parses seconds, or a time as a player shows it: `1:30.5` or `1:02:03`. */
export function timeFlag(text: string): number {
  if (!/^(\d+(:[0-5]?\d){0,2})?(\.\d+)?$/.test(text) || text === '') {
    throw new InvalidArgumentError('Expected seconds such as 90.5, or a time such as 1:30.5.');
  }
  return text.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** Parses a list such as `0,2,4-7`. */
export function channelsFlag(text: string): number[] {
  return text.split(',').flatMap((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (!(count >= 1 && count <= MAX_CHANNELS)) {
      throw new InvalidArgumentError('Expected channels counted from 0, such as 0,2 or 1-4.');
    }
    return Array.from({ length: count }, (_, offset) => Number(first) + offset);
  });
}

/** A flag with a fixed set of values, in any letter case. */
export function choiceOption(flag: string, description: string, choices: readonly string[]): Option {
  const option = new Option(flag, description).choices(choices);
  const check = option.parseArg;
  return option.argParser((text, previous) => check?.(text.toLowerCase(), previous));
}
