import { customArray, type LengthUnit, type MicrophoneArray } from '../../arrays/index.js';
import { numberIn, parseHeading, parseNumber, parseTable, type Row } from './table.js';
import { lengthUnit, unitsNamedIn } from './units.js';

const AXES = ['x', 'y', 'z'];

/** Reads a spreadsheet's table with a row for each microphone. */
export function parseArrayTable(text: string): MicrophoneArray {
  const rows = parseTable(text);
  const headingAt = rows.findIndex(({ cells }) => ['x', 'y'].every((axis) => axisColumn(cells, axis) >= 0));
  const firstAt = headingAt >= 0 ? headingAt + 1 : rows.findIndex(({ cells }) => cells.filter(isLength).length >= 2);
  if (firstAt < 0 || firstAt === rows.length) {
    throw new Error('Found no microphones; give a row for each, under the headings x, y and z.');
  }
  const headings = rows[headingAt]?.cells ?? [];
  const body = rows.slice(firstAt);
  const columns = headingAt >= 0 ? AXES.map((axis) => axisColumn(headings, axis)) : bareColumns(rows, firstAt);
  const used = columns.filter((column) => column >= 0);
  const unitColumn = headings.findIndex((cell) => /^units?$/i.test(cell));
  const unitsRow = used.every((column) => !body[0].cells[column] || unitOf(body[0].cells[column]))
    ? body.shift()
    : undefined;
  const stated = [
    ...used.flatMap((column) => [headingUnit(headings[column] ?? ''), unitOf(unitsRow?.cells[column] ?? '')]),
    ...body.flatMap(({ cells }) => [
      unitOf(cells[unitColumn] ?? ''),
      ...used.map((column) => splitLength(cells[column]).unit),
    ]),
  ].filter((unit) => unit !== undefined);
  const preamble = text.split(/\r\n?|\n/, rows[firstAt].line - 1).join('\n');
  const microphones = body.map((row) => used.map((column) => lengthIn(row, column, column === columns[2])));
  const unit = oneUnit(stated.length > 0 ? stated : unitsNamedIn(preamble));
  return customArray({ unit, ...inChannelOrder(microphones, body, headings) });
}

function axisColumn(headings: string[], axis: string): number {
  const names = new RegExp(`^((pos|position|coord|coordinate|mic) ?)?${axis}(pos|mm|cm)?\\b`);
  return headings.findIndex((cell) => names.test(parseHeading(cell).words.join(' ')));
}

function headingUnit(cell: string): LengthUnit | undefined {
  const bracketed = /[([](.+)[)\]]/.exec(cell)?.[1];
  if (bracketed && !lengthUnit(bracketed)) throw new Error(`The unit in "${cell}" is not known; use m, cm, mm or in.`);
  return lengthUnit(
    parseHeading(cell)
      .words.at(-1)
      ?.replace(/^[xyz](?=[cm]m$)/, '') ?? '',
  );
}

function unitOf(cell: string): LengthUnit | undefined {
  return lengthUnit(cell.replace(/[()[\]]/g, ''));
}

/** Without headings, the numbers in a row are x, y and perhaps z, unless they could as well be something else. */
function bareColumns(rows: Row[], firstAt: number): number[] {
  const columns = rows[firstAt].cells.flatMap((cell, column) => (isLength(cell) ? column : []));
  const firsts = rows.slice(firstAt).map(({ cells }) => parseNumber(cells[columns[0]]));
  const mayBeIndex = firsts.length > 1 && firsts.every((value, index) => value === firsts[0] + index);
  const hasOtherHeadings = firstAt > 0 && columns.every((column) => rows[firstAt - 1].cells[column]);
  if (columns.length > 3 || mayBeIndex || hasOtherHeadings) {
    throw new Error('Cannot tell which columns are the positions; put the headings x, y and z above them.');
  }
  return columns;
}

function splitLength(cell = ''): { number: string; unit?: LengthUnit } {
  const [, number, suffix] = /^(.*?)\s*([a-z]*)$/is.exec(cell) ?? [];
  const unit = lengthUnit(suffix);
  return unit ? { number, unit } : { number: cell };
}

function isLength(cell: string): boolean {
  return !Number.isNaN(parseNumber(splitLength(cell).number));
}

function lengthIn({ line, cells }: Row, column: number, mayBeEmpty: boolean): number {
  if (mayBeEmpty && !cells[column]) return 0;
  return numberIn({ line, cells: cells.map((cell) => splitLength(cell).number) }, column);
}

function oneUnit(units: LengthUnit[]): LengthUnit | undefined {
  const distinct = [...new Set(units)];
  if (distinct.length > 1)
    throw new Error(`The table names ${distinct.join(' and ')}; give all positions in one unit.`);
  return distinct[0];
}

/** A `channel` column maps rows to the stream's channels. */
function inChannelOrder(microphones: number[][], body: Row[], headings: string[]) {
  const column = headings.findIndex((cell) => /^(ch|chan|channel)s?$/i.test(cell));
  if (column < 0) return { microphones };
  return { microphones, channels: body.map((row) => numberIn(row, column)) };
}
