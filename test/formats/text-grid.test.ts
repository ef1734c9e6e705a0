import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatTextGrid, parseTextGrid } from '../../src/formats/text-grid.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';

const LABEL = 'say "ɑː" ! [1]\n2 times';
const WORDS = {
  name: 'words',
  intervals: [
    { start: 0, end: 0.25, label: '' },
    { start: 0.25, end: 1.5, label: LABEL },
    { start: 1.5, end: 2, label: '' },
  ],
};
const GRID = { start: 0, end: 2, tiers: [WORDS] };

describe('a TextGrid', () => {
  it('gives back any label', () => {
    const label = fc.string({ unit: fc.constantFrom('"', '!', '\n', '1', ' ', '[', ']', 'ə', '=') });
    const roundTrip = (label) => {
      const grid = { start: 0, end: 1, tiers: [{ name: label, intervals: [{ start: 0, end: 1, label }] }] };
      expect(parseTextGrid(formatTextGrid(grid))).toEqual(grid);
    };
    return fc.assert(fc.property(label, roundTrip), { seed: 1 });
  });

  it('is written without gaps, overlaps or slivers', () => {
    const intervals = [
      { start: 0.3, end: 1, label: 'b' },
      { start: 0.1, end: 0.1 + 0.2, label: 'a' },
      { start: 0.9, end: 3, label: 'c' },
    ];
    const [tier] = parseTextGrid(formatTextGrid({ start: 0, end: 2, tiers: [{ name: 't', intervals }] })).tiers;
    expect(tier.intervals.map(Object.values).join(' ')).toBe('0,0.1, 0.1,0.3,a 0.3,1,b 1,2,c');
  });

  it("is read with Windows' line ends and decimal commas", () => {
    expect(
      parseTextGrid(formatTextGrid(GRID).replaceAll('\n', ' \r\n').replace(' \r\n2 t', '\r\n2 t').replaceAll('.', ',')),
    ).toEqual(GRID);
  });

  it.each([
    [(text) => text.slice(0, -60), /cut off/],
    [(text) => text.replace('size = 3', 'size = 2'), /Line 25 has more than/],
    [(text) => text.replace('xmax = 1.5', 'xmax = 0.1'), /Line 22 .* backwards/],
    [(text) => text.replace('xmax = 1.5', 'xmax = ?'), /Line 22 .* where a number belongs/],
    [(text) => text.replace('TextGrid', 'Pitch'), /A Praat Pitch holds no intervals/],
    [(text) => text.replace('ɑ', '\ufffd'), /save it as UTF-8/],
    [() => 'start,end\n0,1', /not a TextGrid/],
  ])('says what is wrong with it (%#)', (spoil, message) => {
    expect(() => parseTextGrid(spoil(formatTextGrid(GRID)))).toThrow(message);
  });

  it.skipIf(lacks('praat_nogui')).each(['text', 'short text', 'chronological text'])(
    'passes through Praat as a %s file, and gains a point tier',
    (form) => {
      const file = scratchFolder();
      const script = `Text writing preferences: "UTF-8"
        Read from file: "${file('in.TextGrid', formatTextGrid(GRID))}"
        Insert point tier: 2, "tones"
        Insert point: 2, 1e-5, "H*"
        Save as ${form} file: "${file('out.TextGrid')}"`;
      execFileSync('praat_nogui', ['--no-pref-files', '--run', file('copy.praat', script)]);
      const tones = { name: 'tones', intervals: [{ start: 1e-5, end: 1e-5, label: 'H*' }] };
      expect(parseTextGrid(readFileSync(file('out.TextGrid'), 'utf8'))).toEqual({ ...GRID, tiers: [WORDS, tones] });
    },
  );
});
