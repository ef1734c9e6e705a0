import { describe, expect, it } from 'vitest';
import { formatRttm, parseRttm } from '../../src/formats/rttm.ts';

const TEXT = 'SPEAKER call 1 0.500 2.250 <NA> <NA> host <NA> <NA>\nSPEAKER call 1 2.100 0.200 <NA> <NA> 7 <NA> <NA>\n';
const TURNS = [
  { name: 'host', start: 0.5, end: 2.75 },
  { name: '7', start: 2.1, end: 2.3 },
];

describe('RTTM', () => {
  it('is written in order of time, with ten fields whatever the names hold', () => {
    expect(formatRttm(TURNS.toReversed(), 'call')).toBe(TEXT);
    expect(formatRttm([{ name: 'the\nhost', start: 0, end: 1 }], 'my call').split(' ')).toHaveLength(10);
  });

  it.each([
    ['as written', TEXT],
    [
      'with tabs, Windows line ends and a byte-order mark',
      `\uFEFF${TEXT.replaceAll(' ', '\t').replaceAll('\n', '\r\n')}`,
    ],
    ['with comments and other kinds of line', `;; note\nSPKR-INFO call 1 <NA> <NA> <NA> unknown host <NA>\n\n${TEXT}`],
    ['with decimal commas, in lower case', TEXT.replaceAll('.', ',').toLowerCase()],
    ['with nine fields', TEXT.replaceAll(' <NA>\n', '\n')],
    ['with eight', TEXT.replaceAll(' <NA> <NA>\n', '\n')],
  ])('is read %s', (_, text) => {
    expect(parseRttm(text)).toEqual(TURNS);
  });

  it('keeps a name with spaces whole', () => {
    expect(parseRttm(TEXT.replace('host', 'Guest 2'))[0].name).toBe('Guest 2');
  });

  it('refuses a broken line, and turns of several recordings', () => {
    expect(() => parseRttm(TEXT.replace('0.200', '-1'))).toThrow(/Line 2 is not a turn/);
    expect(() => parseRttm('start,end\n0,1')).toThrow(/Line 1 is not a turn/);
    expect(() => parseRttm(TEXT.replace('call', 'other'))).toThrow(/2 recordings/);
  });
});
