import { describe, expect, it } from 'vitest';
import { inertText } from '../../src/formats/voice-table.ts';

describe('a label in a table', () => {
  it.each(['@', '@U', '@:', '@`', '"@U', '@ b aU t', '-', '+', '=', '-1', 'L+H*', 'H-H%', 'ɑː', 'a; b'])(
    'stays %s',
    (label) => expect(inertText(label)).toBe(label),
  );

  it.each(['=1+1', '+A1', '-ing', '-1+2', '@SUM(A1)', '@A1+A2', ' =A1', '＝A1'])('cannot run as %s', (label) => {
    expect(inertText(label)).toBe(`'${label}`);
  });

  it('cannot run where a spreadsheet that splits at semicolons starts a cell', () => {
    expect(inertText('a;=A1\n=A2')).toBe("a;'=A1\n'=A2");
  });
});
