import Papa from 'papaparse';

/** One line of a table that is not empty, a comment or a spreadsheet's summary. */
export interface Row {
  /** Counted from 1, as an editor does. */
  line: number;
  cells: string[];
}

const SEPARATORS = ['\t', ';', '|', ','];
/** A spreadsheet's errors (#DIV/0!) and a column headed # begin with the same sign, and are not comments. */
const COMMENT = /^\s*(#(?![A-Z/0]+[!?]|N\/A|#*[,;])|```)/;
/** NumPy saves its headings as a comment. */
const HEADING_MARK = /^#\s*(?=(x|time)(?![a-z])[^,;\t]*[,;\t]\s*(y|f0)(?![a-z])|x\s+y\b|time\s+f0\b)/i;
const SUMMARY = /^(grand )?(total|sum|mean|average|centroid)s?:?$/i;

/** It bounds the work that one line can cause. */
const MAX_ROW_LENGTH = 100_000;
const SAMPLE_LINES = 200;
const SHOWN_LENGTH = 40;

/** Splits text as spreadsheets and people write tables: with tabs, semicolons, bars, commas or spaces between cells. */
export function* tableRows(text: string): Generator<Row> {
  const delimiter = findSeparator(linesOf(text));
  const lines = linesOf(text);
  for (const first of lines) {
    const cells = (delimiter ? splitRow(first, lines, delimiter) : first.text.trim().split(/\s+(?![([])/)).map((cell) =>
      cell.trim(),
    );
    if (cells.some(Boolean) && !SUMMARY.test(cells[0])) yield { line: first.number, cells };
  }
}

type Line = { number: number; text: string };

/** Comments come as empty lines. */
function* linesOf(text: string): Generator<Line, undefined> {
  let number = 0;
  for (const [, line] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    number++;
    if (line.length > MAX_ROW_LENGTH) {
      throw new RangeError(`Line ${number} is over ${MAX_ROW_LENGTH} characters long; check that this is a table.`);
    }
    const bare = line.replace(HEADING_MARK, '');
    yield { number, text: COMMENT.test(bare) ? '' : bare };
  }
}

/** A cell in quotes may go on over the next lines. If one of those is a row of numbers, the quote was a slip. */
function splitRow(first: Line, following: Iterator<Line, undefined>, delimiter: string): string[] {
  if (!first.text.includes('"')) return first.text.split(delimiter);
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  for (let { text } = first; ; ) {
    const { data, errors }: Papa.ParseResult<string[]> = parser.parse(text, 0, false);
    if (errors.length === 0) return data[0];
    // Quotes around only a part of a cell are plain text.
    if (errors[0].code === 'InvalidQuotes' && text === first.text) return text.split(delimiter);
    const next = following.next().value?.text;
    const isRow =
      next !== undefined && next.split(delimiter).filter((cell) => !Number.isNaN(parseNumber(cell))).length > 1;
    if (next === undefined || isRow || text.length > MAX_ROW_LENGTH) {
      throw new Error(`Line ${first.number} opens a quote that is not closed; close it, or remove it.`);
    }
    text += `\n${next}`;
  }
}

/** The first that divides most lines with numbers. Titles may hold any punctuation. */
function findSeparator(lines: Generator<Line>): string | undefined {
  const sample = lines
    .map(({ text }) => text)
    .filter((line) => /\d/.test(line))
    .take(SAMPLE_LINES)
    .toArray();
  // In "0,5 1,5" the commas are decimal marks.
  const divides = (line: string, separator: string) =>
    line.includes(separator) && !(separator === ',' && /,\d+ +-?\d/.test(line));
  return SEPARATORS.find(
    (separator) => 2 * sample.filter((line) => divides(line, separator)).length >= Math.max(1, sample.length),
  );
}

/** A cell's number, written with a decimal point or a decimal comma; NaN for anything else. */
export function parseNumber(cell = ''): number {
  const plain = cell.trim().replace('−', '-').replace(',', '.');
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

/** A cell's number, or an error that says where it is missing. */
export function numberIn({ line, cells }: Row, column: number): number {
  const value = parseNumber(cells[column]);
  if (Number.isFinite(value)) return value;
  const found = cells[column] ? `"${cells[column].slice(0, SHOWN_LENGTH)}"` : 'nothing';
  throw new Error(`Line ${line} has ${found} in column ${column + 1}; put a plain number there, such as -1234.5.`);
}

/** Takes off a first row that has no digits: it gives the units of the headings above it. */
export function takeUnits(rows: Row[]): string[] {
  return rows[0]?.cells.some((cell) => /\d/.test(cell)) ? [] : (rows.shift()?.cells ?? []);
}

/** A heading's words in lower case: "X (mm)", "x [mm]", "x/mm" and "x_mm" are all x and mm. */
export function headingWords(cell = ''): string[] {
  return cell.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}
