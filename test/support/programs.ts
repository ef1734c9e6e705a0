import { spawnSync } from 'node:child_process';

/** Whether tests that need a program should be skipped. In CI they never are. */
export function lacks(program: string): boolean {
  return !process.env.CI && spawnSync(program, ['--version']).error !== undefined;
}
