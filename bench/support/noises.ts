import { parse } from 'node:path';
import type { Audio } from '../../src/index.ts';
import { readAudio } from '../../src/node/index.ts';

/** Recordings of noise by their files' names. */
export function readNoises(paths: string[] = []): Promise<[string, Audio][]> {
  return Promise.all(paths.map(async (path): Promise<[string, Audio]> => [parse(path).name, await readAudio(path)]));
}
