import { customArray, type LengthUnit, type MicrophoneArray } from '../../arrays/index.ts';
import { headingWords, numberIn, parseNumber, type Row, tableRows, takeUnits } from './table.ts';
import { lengthUnit, unitsNamedIn } from './units.ts';

const AXES = ['x', 'y', 'z'];
const MAX_ROWS = 2000;

/** Reads a spreadsheet's table with a row for each microphone. */
export function parseArrayTable(text: string): MicrophoneArray {
  const rows = tableRows(text)
    .take(MAX_ROWS + 1)
    .toArray();
  if (rows.length > MAX_ROWS)
    throw new RangeError(`The table has over ${MAX_ROWS} rows; give one for each microphone.`);
  const headingAt = rows.findIndex(({ cells }) => axisColumn(cells, 'x') >= 0 && axisColumn(cells, 'y') >= 0);
  const firstAt = headingAt >= 0 ? headingAt + 1 : rows.findIndex(({ cells }) => cells.filter(isLength).length >= 2);
  if (!rows[firstAt]) throw new Error('Found no microphones; give a row for each, under the headings x, y and z.');
  const headings = rows[headingAt]?.cells ?? [];
  const body = rows.slice(firstAt);
  const unitsRow = takeUnits(body);
  const found = headingAt >= 0 ? AXES.map((axis) => axisColumn(headings, axis)) : bareColumns(rows, firstAt);
  const columns = found.filter((column) => column >= 0);

  const unitColumn = headings.findIndex((cell) => /^units?$/i.test(cell));
  const inTable = [
    ...columns.flatMap((column) => [headingUnit(headings[column]), statedUnit(unitsRow[column])]),
    ...body.map(({ cells }) => statedUnit(cells[unitColumn])),
    ...body.flatMap(({ cells }) => columns.map((column) => splitLength(cells[column]).unit)),
  ].filter((unit) => unit !== undefined);
  const preamble = text.split(/\r\n?|\n/, rows[firstAt].line - 1).join('\n');
  const unit = oneUnit(inTable.length > 0 ? inTable : unitsNamedIn(preamble));
  if (unit === 'mm') checkNoThousands(body.flatMap(({ cells }) => columns.map((column) => cells[column])));

  const channelColumn = headings.findIndex((cell) => /^(ch|chan|channel)s?$/i.test(cell));
  return customArray({
    unit,
    microphones: body.map((row) => columns.map((column, axis) => lengthIn(row, column, AXES[axis]))),
    channels: channelColumn < 0 ? undefined : body.map((row) => numberIn(row, channelColumn)),
  });
}

function axisColumn(headings: string[], axis: string): number {
  const names = new RegExp(`^((pos|position|coord|coordinate|mic) ?)?${axis}(pos|mm|cm)?\\b`);
  return headings.findIndex((cell) => names.test(headingWords(cell).join(' ')));
}

/** Without headings, the numbers in a row are x, y and perhaps z, unless they could as well be something else. */
function bareColumns(rows: Row[], firstAt: number): number[] {
  const columns = rows[firstAt].cells.flatMap((cell, column) => (isLength(cell) ? column : []));
  const firsts = rows.slice(firstAt).map(({ cells }) => parseNumber(cells[columns[0]]));
  const mayBeIndex = firsts.length > 1 && firsts.every((value, index) => value === firsts[0] + index);
  const hasOtherHeadings = firstAt > 0 && columns.every((column) => rows[firstAt - 1].cells[column]);
  if (columns.length > AXES.length || mayBeIndex || hasOtherHeadings) {
    throw new Error('Cannot tell which columns are the positions; put the headings x, y and z above them.');
  }
  return columns;
}

function headingUnit(cell = ''): LengthUnit | undefined {
  const lastWord = headingWords(cell).at(-1) ?? '';
  return statedUnit(/[([][^([]+[)\]]/.exec(cell)?.[0]) ?? lengthUnit(lastWord.replace(/^[xyz](?=[cm]m$)/, ''));
}

/** Reads a place that can only hold a unit, so that one which is not known is refused. */
function statedUnit(cell = ''): LengthUnit | undefined {
  const word = headingWords(cell).at(-1);
  const unit = lengthUnit(word ?? '');
  if (word && !unit) throw new Error(`The unit "${cell}" is not known; use m, cm, mm or in.`);
  return unit;
}

function oneUnit(units: LengthUnit[]): LengthUnit | undefined {
  const distinct = [...new Set(units)];
  if (distinct.length > 1)
    throw new Error(`The table names ${distinct.join(' and ')}; give all positions in one unit.`);
  return distinct[0];
}

/** "1,200" mm is 1.2 mm or 1.2 m, unless another cell shows what the mark means. */
function checkNoThousands(cells: string[]): void {
  const marked = cells.map((cell) => splitLength(cell).number).filter((cell) => /[.,]/.test(cell));
  if (marked.length > 0 && marked.every((cell) => /^[-−]?[1-9][.,]\d{3}$/.test(cell))) {
    throw new Error(
      `Cannot tell whether "${marked[0]}" has a thousands mark or decimals; leave the mark out, or use metres.`,
    );
  }
}

function splitLength(cell = ''): { number: string; unit?: LengthUnit } {
  const suffix = /[a-z]{1,11}$/i.exec(cell)?.[0] ?? '';
  const unit = lengthUnit(suffix);
  return unit ? { number: cell.slice(0, -suffix.length), unit } : { number: cell };
}

function isLength(cell: string): boolean {
  return !Number.isNaN(parseNumber(splitLength(cell).number));
}

function lengthIn({ line, cells }: Row, column: number, axis: string): number {
  if (axis === 'z' && !cells[column]) return 0;
  return numberIn({ line, cells: cells.map((cell) => splitLength(cell).number) }, column);
}
