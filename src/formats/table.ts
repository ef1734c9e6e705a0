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

/** Splits text as spreadsheets and people write tables: with tabs, semicolons, bars, commas or spaces between cells. */
export function parseTable(text: string): Row[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => line.replace(HEADING_MARK, ''))
    .map((line) => (COMMENT.test(line) ? '' : line));
  const delimiter = findSeparator(lines);
  const table = delimiter
    ? Papa.parse<string[]>(lines.join('\n'), { delimiter, newline: '\n' }).data
    : lines.map((line) => line.trim().split(/\s+(?![([])/));
  return table
    .map((cells, index) => ({ line: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean) && !SUMMARY.test(cells[0]));
}

/** The first that divides most lines with numbers. Titles may hold any punctuation. */
function findSeparator(lines: string[]): string | undefined {
  const sample = lines.filter((line) => /\d/.test(line)).slice(0, 200);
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
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

/** A cell's number, or an error that says where it is missing. */
export function numberIn({ line, cells }: Row, column: number): number {
  const value = parseNumber(cells[column]);
  if (Number.isFinite(value)) return value;
  const found = cells[column] ? `"${cells[column]}"` : 'nothing';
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
