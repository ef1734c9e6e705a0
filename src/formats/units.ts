import type { LengthUnit } from '../../arrays/index.ts';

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

/** The units that a title declares, as in "positions in mm", "unit: cm" or "(mm)". "A 46 mm ring" declares none. */
export function unitsNamedIn(prose: string): LengthUnit[] {
  const declarations = prose.matchAll(/(?:\bin\s+|\bunits?\W+|[([])(?=(\p{L}+)(?![\p{L}\d]))/giu);
  return [...declarations].flatMap(([, word]) => (/^in$/i.test(word) ? [] : (lengthUnit(word) ?? [])));
}
