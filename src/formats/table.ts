import Papa from 'papaparse';

/** One line of a table that is not empty or a comment. */
export interface Row {
  /** Counted from 1, as an editor does. */
  line: number;
  cells: string[];
}

const SEPARATORS = ['\t', ';', '|', ','];

/** Splits text as spreadsheets and people write tables: with tabs, semicolons, bars, commas or spaces between cells. */
export function parseTable(text: string): Row[] {
  const lines = text.split(/\r\n?|\n/).map((line) => (line.trimStart().startsWith('#') ? '' : line));
  const delimiter = findSeparator(lines);
  const table = delimiter
    ? Papa.parse<string[]>(lines.join('\n'), { delimiter, newline: '\n' }).data
    : lines.map((line) => line.trim().split(/\s+(?![([])/));
  return table
    .map((cells, index) => ({ line: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
}

/** Judged by the lines with numbers, since titles and notes may hold any punctuation. */
function findSeparator(lines: string[]): string | undefined {
  const sample = lines.filter((line) => /\d/.test(line)).slice(0, 200);
  const numbersWith = (separator: string) =>
    sample.filter((line) => {
      const cells = line.replaceAll('"', '').split(separator);
      return cells.length > 1 && cells.some((cell) => !Number.isNaN(parseNumber(cell)));
    }).length;
  return SEPARATORS.find(
    (separator) => 2 * numbersWith(separator) >= sample.length && lines.join().includes(separator),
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
  if (Number.isNaN(value)) throw new Error(`Line ${line} has "${cells[column] ?? ''}" where a number should be.`);
  return value;
}

/** A heading's words in lower case: "X (mm)", "x [mm]", "x/mm" and "x_mm" are all x and mm. */
export function parseHeading(cell: string): { name: string; words: string[] } {
  const words = cell.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return { name: words[0] ?? '', words };
}
