import { InvalidArgumentError } from 'commander';
import { UNITS_PER_METRE } from '../../arrays/array.ts';
import type { Goal, Outline } from '../../sim/index.ts';
import { readArray } from '../../src/node/index.ts';

export interface ArrayFlags {
  scene?: string;
  trials?: number;
  scenes: boolean;
  azimuth?: number;
  azimuths?: [number, number];
  elevation?: number;
  json?: boolean;
  output?: string;
  report?: string;
  export?: string;
  optimise?: boolean;
  count?: number;
  outline?: string;
  spacing?: number;
  measure?: Goal;
  steps?: number;
}

/** Parses `30:150`. */
export function sectorFlag(text: string): [number, number] {
  const [, from, to] = /^(-?[\d.]+):(-?[\d.]+)$/.exec(text.trim())?.map(Number) ?? [];
  if (Number.isFinite(from + to)) return [from, to];
  throw new InvalidArgumentError('Expected degrees from:to, anticlockwise, such as 30:150 or -60:60.');
}

/** Parses metres, or a length with its unit: `15mm`. */
export function lengthFlag(text: string): number {
  const [metres, ...others] = lengthsIn(text);
  if (metres > 0 && others.length === 0) return metres;
  throw new InvalidArgumentError('Expected a length such as 0.015 or 15mm.');
}

export function isOutlineName(text: string): boolean {
  return /^\s*(circle|rectangle):/i.test(text) || !/[./\\]/.test(text.replace(/\.\d/g, ''));
}

/** `circle:RADIUS`, `rectangle:WIDTHxHEIGHT`, or a file that lists the corners as an array file lists microphones. */
export async function readOutline(text: string): Promise<Outline> {
  if (!isOutlineName(text)) return { corners: (await readArray(text)).microphones };
  const [shape, sizes = ''] = text.trim().toLowerCase().split(':');
  const lengths = lengthsIn(sizes);
  const has = (count: number) => lengths.length === count && lengths.every((metres) => metres > 0);
  if (shape === 'circle' && has(1)) return { radius: lengths[0] };
  if (shape === 'rectangle' && has(2)) return { width: lengths[0], height: lengths[1] };
  throw new Error(
    `Expected --outline as circle:RADIUS, rectangle:WIDTHxHEIGHT or a file of corners, but got "${text}".`,
  );
}

function lengthsIn(text: string): number[] {
  const [, numbers, unit = 'm'] = /^(.*?)(mm|cm|m|in)?$/s.exec(text.trim().toLowerCase()) ?? [];
  return numbers.split(/[x×]/).map((number) => Number(number) / UNITS_PER_METRE[unit as keyof typeof UNITS_PER_METRE]);
}
