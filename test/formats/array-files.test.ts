import { describe, expect, it } from 'vitest';
import { presetArray, ringArray } from '../../arrays/index.ts';
import { ARRAY_FORMATS, formatArray } from '../../src/formats/array-writer.ts';
import { readArray } from '../../src/node/index.ts';
import { scratchFolder } from '../support/files.ts';

const read = (text, name = 'array.txt') => readArray(scratchFolder()(name, text));
const inMicrons = ({ microphones }) => microphones.map((position) => position.map((x) => Math.round(x * 1e6) + 0));

describe('array files', () => {
  it.each(
    Object.entries({
      JSON: '{"microphones": [[-0.0325, 0, 0], [0, 0.02, 0]]}',
      'JSON with a unit and a note':
        '\ufeff{"Unit": "Millimetres", "notes": "desk", "microphones": [[-32.5, 0], [0, 20]]}',
      'a bare list': '[[-0.0325, 0, 0], [0, 0.02, 0]]',
      CSV: 'x,y,z\n-0.0325,0,0\n0,0.02,0\n',
      'bare columns': '-0.0325 0\n0 0.02',
      'bare columns with names': 'left,-0.0325,0\nfront,0,0.02',
      'units in the headings': 'Mic,X (mm),Y (mm),Z (mm)\r\n1,-32.5,0,\r\n2,0,20,\r\n',
      'columns in another order': 'y_cm\tx_cm\n0\t-3.25\n2\t0',
      'a German spreadsheet': 'Tisch, Version 2;;\n;;\nNr;x [mm];y [mm]\n1;-32,5;0\n;;\n2;0;20\n',
      'quoted decimal commas': '"x/mm","y/mm"\n"-32,5","0"\n"0","20"',
      'spaces and decimal commas': '-0,0325 0,0\n0,0 0,02',
      'a row of units': 'name,x,y\n-,mm,mm\na,-32.5,0\nb,0,20',
      'a column of units': 'x,y,unit\n-3.25,0,cm\n0,2,cm',
      'units in the cells': 'x,y\n−32.5 mm,0 mm\n0,20mm',
      'a unit in the title': 'Positions in cm\n\nx,y\n-3.25,0\n0,2',
      'a size in the title': 'Pair on a 46 mm board\nx,y\n-0.0325,0\n0,0.02',
      "NumPy's headings": '# x_mm,y_mm\n-3.25e+01,0\n0,2e1',
      'a column headed #': '#,x,y\n1,-0.0325,0\n2,0,0.02',
      'a row of totals': 'name,x,y\na,-0.0325,0\nb,0,0.02\nTotal,-0.0325,0.02',
      Acoular: `<?xml version="1.0"?><MicArray name="a"><!-- <pos x="9" y="9" z="9"/> -->
        <pos Name="Point\t1" x="\t-0.0325\t" y="0" z="0"/><pos z='0' y='2e-2' x='0'></pos></MicArray>`,
    }),
  )('reads %s', async (_, text) => {
    expect(inMicrons(await read(text))).toEqual([
      [-32500, 0, 0],
      [0, 20000, 0],
    ]);
  });

  it.each([
    ['x,y\n-32,0\n32,0', /millimetres/],
    ['x,y\n0,0\n0.1,0\n0,0', /0 and 2 are at the same point/],
    ['1,0.1,0\n2,0.2,0\n3,0.3,0', /put the headings/],
    ['radius,angle\n0.1,0\n0.1,0.5', /put the headings/],
    ['x (ft),y (ft)\n0,0\n0.1,0', /unit "\(ft\)"/],
    ['x (mm),y (cm)\n0,0\n10,0', /mm and cm/],
    ['x (mm);y (mm)\n0;0\n500;0\n1.200;0', /thousands/],
    ['x,y\n0,0\n#DIV/0!,0\n0.1,0', /Line 3 has "#DIV\/0!"/],
    ['x,y\n', /no microphones/],
    ['{"units": "cm", "microphones": [[0, 0], [0.5, 0]]}', /no key "units"/],
    ['{"microphones": [[0, 0],]}', /not valid JSON/],
    ['<MicArray><pos x="0" y="0" z="0"/><pos x="0.1" y="0" z="0"/>', /cut off/],
    ['x,y,note\n0,0,"spare\n0.1,0,b\n0.2,0,c', /Line 2 opens a quote/],
    ['x,y,note\n0,0,"spare\n0.1,0,5 by 3"\n0.2,0,c', /Line 2 opens a quote/],
    [Buffer.from('x,y\n0,0', 'utf16le'), /UTF-8/],
  ])('refuses %j with the cause', async (text, cause) => {
    await expect(read(text)).rejects.toThrow(cause);
  });

  it.each(ARRAY_FORMATS)('reads back its own %s', async (format) => {
    const ring = { ...ringArray({ count: 7, radius: 0.046 }), name: 'a <"ring"> & more' };
    const found = await read(formatArray(ring, format));
    expect(inMicrons(found)).toEqual(inMicrons(ring));
    if (format !== 'csv') expect(found.name).toBe(ring.name);
  });

  it.each(['json', 'csv'])("keeps a device's channel map in %s", async (format) => {
    expect((await read(formatArray(presetArray('respeaker-usb'), format))).channels).toEqual([1, 2, 3, 4]);
  });

  it('tells a mistyped preset from a missing file', async () => {
    await expect(readArray('respeker')).rejects.toThrow(/respeaker-usb/);
    await expect(readArray('absent.json')).rejects.toThrow(/absent.json: There is no such file/);
  });

  it('reads UTF-16, and a note that runs over two lines', async () => {
    const bytes = Buffer.from('\ufeffx,y,note\r\n0,0,"left,\r\nby the ""door"" too"\r\n0.1,0,"Ü" 2\r\n', 'utf16le');
    for (const text of [bytes, Buffer.from(bytes).swap16()]) expect((await read(text)).microphones).toHaveLength(2);
  });

  it.each([
    ['a huge cell', `x,y\n0,${'1'.repeat(5e6)}x`, /Line 2 is over 100000 characters/],
    ['a long cell', `x,y\n0,${'1'.repeat(9e4)}x`, /Line 2 has "1{40}" in column 2/],
    ['very many rows', `x,y\n${'0,0\n'.repeat(1e6)}`, /over 2000 rows/],
    ['deep JSON', `{"microphones":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, /nested over 64/],
  ])('refuses %s at once', async (_, text, cause) => {
    await expect(read(text)).rejects.toThrow(cause);
  });
});
