import type { Interval, Tier } from '../voice/intervals.ts';

/** Praat's annotation of a recording. */
export interface TextGrid {
  start: number;
  end: number;
  tiers: Tier[];
}

/** A text in quotes, a number, or what lies between them and only looks like one: a comment or an index. */
const TOKEN = /"(?<text>[^"]*(?:""[^"]*)*)"|!.*|\[\s*\d*\s*\]|(?<number>[-+]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?)/gi;
const CHRONOLOGICAL = 'Praat chronological TextGrid text file';

/** Reads a TextGrid in Praat's long, short or chronological text form. Intervals without a label are kept. */
export function parseTextGrid(text: string): TextGrid {
  if (text.startsWith('ooBinaryFile')) throw new Error('This is a binary Praat file; save it as a text file.');
  if (text.includes('\ufffd')) throw new Error('Some of its letters cannot be read; save it as UTF-8 or UTF-16.');
  const tokens = new Tokens(text);
  const fileType = tokens.peek()?.text;
  if (fileType !== CHRONOLOGICAL && !fileType?.startsWith('ooTextFile')) {
    throw new Error('This is not a TextGrid, which begins with File type = "ooTextFile"; export it as one.');
  }
  tokens.text();
  const objectClass = fileType === CHRONOLOGICAL ? 'TextGrid' : tokens.text();
  if (objectClass !== 'TextGrid') throw new Error(`A Praat ${objectClass} holds no intervals; give a TextGrid.`);
  const [start, end] = [tokens.number(), tokens.number()];
  const tiers = !tokens.peek() ? [] : fileType === CHRONOLOGICAL ? mingledTiers(tokens) : successiveTiers(tokens);
  if (tokens.peek()) throw tokens.fault('more than the sizes above it announce');
  for (const { intervals } of tiers) intervals.sort((a, b) => a.start - b.start);
  return { start, end, tiers };
}

/** The long and the short form hold the same texts and numbers in the same order. */
function successiveTiers(tokens: Tokens): Tier[] {
  return tokens.list(() => {
    const { name, readInterval } = tierHead(tokens);
    return { name, intervals: tokens.list(readInterval) };
  });
}

/** In the chronological form, each interval follows its tier's number. */
function mingledTiers(tokens: Tokens): Tier[] {
  const tiers = tokens.list(() => ({ ...tierHead(tokens), intervals: [] as Interval[] }));
  while (tokens.peek()) {
    const tier = tiers[tokens.number() - 1];
    if (!tier) throw tokens.fault('an interval of a tier that does not exist');
    tier.intervals.push(tier.readInterval());
  }
  return tiers.map(({ name, intervals }) => ({ name, intervals }));
}

function tierHead(tokens: Tokens): { name: string; readInterval: () => Interval } {
  const [tierClass, name] = [tokens.text(), tokens.text(), tokens.number(), tokens.number()];
  const readInterval = () => {
    const start = tokens.number();
    const end = tierClass === 'TextTier' ? start : tokens.number();
    if (end < start) throw tokens.fault(`the label of an interval that runs backwards, from ${start} to ${end} s`);
    return { start, end, label: tokens.text() };
  };
  return { name, readInterval };
}

/** The texts and numbers of a Praat file. The names that the long form puts before them mean nothing. */
class Tokens {
  private readonly source: string;
  private readonly matches: Iterator<RegExpExecArray, undefined>;
  private next?: RegExpExecArray;

  constructor(source: string) {
    this.source = source.replace(/\r\n?/g, '\n');
    this.matches = this.source.matchAll(TOKEN).filter(({ groups }) => (groups?.text ?? groups?.number) !== undefined);
    this.advance();
  }

  peek(): { text?: string; number?: string } | undefined {
    return this.next?.groups;
  }

  text(): string {
    const text = this.peek()?.text;
    if (text === undefined) throw this.fault(`${this.next?.[0]} where a text in quotes belongs`);
    this.advance();
    return text.replaceAll('""', '"');
  }

  number(): number {
    const number = Number(this.peek()?.number?.replace(',', '.'));
    if (!Number.isFinite(number)) throw this.fault(`${this.next?.[0].split('\n')[0]} where a number belongs`);
    this.advance();
    return number;
  }

  /** A count, and then that many items. */
  list<Item>(read: () => Item): Item[] {
    const items = [];
    for (const count = this.number(); items.length < count; ) items.push(read());
    return items;
  }

  fault(found: string): Error {
    if (!this.next) return new Error('The TextGrid is cut off; save it again.');
    const line = this.source.slice(0, this.next.index).split('\n').length;
    return new Error(`Line ${line} has ${found}; correct it, or save the TextGrid again.`);
  }

  private advance(): void {
    this.next = this.matches.next().value;
  }
}

/**
 * A TextGrid of interval tiers, in the long text form, which every program reads. Gaps between the intervals get empty
 * labels. What overlaps the interval before it, or lies outside the grid, is cut.
 */
export function formatTextGrid({ start, end, tiers }: TextGrid): string {
  // Praat refuses an object of no duration, and expects at least one tier.
  const span = { start: rounded(start), end: Math.max(rounded(end), rounded(start + 0.01)) };
  const items = (tiers.length > 0 ? tiers : [{ name: '', intervals: [] }]).flatMap(({ name, intervals }, tier) => {
    const tiled = tile(intervals, span);
    return [
      `    item [${tier + 1}]:`,
      '        class = "IntervalTier"',
      `        name = ${quoted(name)}`,
      `        xmin = ${span.start}`,
      `        xmax = ${span.end}`,
      `        intervals: size = ${tiled.length}`,
      ...tiled.flatMap(({ start, end, label }, index) => [
        `        intervals [${index + 1}]:`,
        `            xmin = ${start}`,
        `            xmax = ${end}`,
        `            text = ${quoted(label)}`,
      ]),
    ];
  });
  const head = [
    'File type = "ooTextFile"',
    'Object class = "TextGrid"',
    '',
    `xmin = ${span.start}`,
    `xmax = ${span.end}`,
  ];
  return [...head, 'tiers? <exists>', `size = ${tiers.length || 1}`, 'item []:', ...items, ''].join('\n');
}

/** Praat's intervals cover their tier, and none is empty. */
function tile(intervals: readonly Interval[], span: Pick<Interval, 'start' | 'end'>): Interval[] {
  const tiled: Interval[] = [];
  const extendTo = (time: number, label: string) => {
    const [start, end] = [tiled.at(-1)?.end ?? span.start, Math.min(rounded(time), span.end)];
    if (end > start) tiled.push({ start, end, label });
  };
  for (const { start, end, label } of intervals.toSorted((a, b) => a.start - b.start)) {
    extendTo(start, '');
    extendTo(end, label);
  }
  extendTo(span.end, '');
  return tiled;
}

/** To the microsecond, so that rounding errors leave no slivers between intervals. */
function rounded(seconds: number): number {
  return Number(seconds.toFixed(6));
}

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}
