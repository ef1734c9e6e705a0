import type { LengthUnit } from '../../arrays/index.js';

const SPELLINGS: Record<LengthUnit, RegExp> = {
  m: /^(m|met(re|er)s?)$/i,
  cm: /^(cm|centimet(re|er)s?)$/i,
  mm: /^(mm|millimet(re|er)s?)$/i,
  in: /^(in|inch(es)?)$/i,
};

/** The unit of length that a word names, if any. */
export function lengthUnit(word: string): LengthUnit | undefined {
  return (Object.keys(SPELLINGS) as LengthUnit[]).find((unit) => SPELLINGS[unit].test(word.trim()));
}

/** The units of length that a title or a note names. "In" is too common a word to count there. */
export function unitsNamedIn(prose: string): LengthUnit[] {
  const words = prose.match(/(?<![\d.]\s?|[\p{L}'’-])\p{L}+(?![\p{L}\d/=.-]\S|\d)/gu) ?? [];
  return words.filter((word) => !/^(in|M)$/i.test(word) || word === 'm').flatMap((word) => lengthUnit(word) ?? []);
}
