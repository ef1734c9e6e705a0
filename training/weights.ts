import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Weights } from '../src/dsp/network.ts';

/** Writes named networks into the source, at a path from the project's root. */
export function saveWeights(path: string, networks: Record<string, Weights>): void {
  const rounded = (_name: string, value: unknown) =>
    value instanceof Float32Array ? Array.from(value, (weight) => Number(weight.toFixed(4))) : value;
  writeFileSync(path, JSON.stringify(networks, rounded));
  execFileSync('npx', ['biome', 'format', '--write', path]);
}
