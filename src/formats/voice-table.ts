import Papa from 'papaparse';
import type { VoiceRow } from '../pipeline/voice.ts';

const PITCH_COLUMNS = ['f0Median', 'f0Mean', 'f0Sd', 'f0P5', 'f0P95', 'f0Slope'] as const;
const POINT_COLUMNS = ['f0', 'f0St', 'f1', 'f2', 'f3'] as const;
const NUMBER_COLUMNS = [
  'start',
  'end',
  'duration',
  'voicedShare',
  ...PITCH_COLUMNS,
  ...PITCH_COLUMNS.map((name) => `${name}St` as const),
  'intensityDb',
  'snrDb',
  'hnrDb',
  'jitterPercent',
  'jitterRapPercent',
  'jitterPpq5Percent',
  'shimmerPercent',
  'shimmerApq3Percent',
  'shimmerApq5Percent',
  'cppDb',
  'cppsDb',
  'h1h2Db',
  'f1',
  'f2',
  'f3',
] as const;

/** The first line of a table of voice measures. The columns of points count from 1: `f0_1`, `f0_2`. */
export function voiceTableHead(pointCount: number): string {
  const points = POINT_COLUMNS.flatMap((name) => Array.from({ length: pointCount }, (_, at) => `${name}_${at + 1}`));
  return `${['file', 'tier', 'label', ...NUMBER_COLUMNS, 'channel', ...points].join()}\n`;
}

/** One recording's lines of that table. */
export function voiceTableLines(file: string, rows: readonly VoiceRow[]): string {
  // "./" keeps a path from running as a formula, and leaves it the same path.
  const path = inertText(file.replace(/^(?=[=+@]|-.)/, './'));
  const lines = rows.map((row) => [
    path,
    inertText(row.tier),
    inertText(row.label),
    ...NUMBER_COLUMNS.map((name) => numberCell(name, row[name])),
    row.channel,
    ...POINT_COLUMNS.flatMap((name) => row.points.map((point) => numberCell(name, point[name]))),
  ]);
  return lines.length > 0 ? `${Papa.unparse(lines, { newline: '\n' })}\n` : '';
}

function numberCell(name: string, value: number): string {
  const decimals = /^(start|end|duration)$/.test(name) ? 6 : /Percent|Share|St$/.test(name) ? 3 : 2;
  return Number.isFinite(value) ? String(Number(value.toFixed(decimals))) : '';
}

/**
 * Puts an apostrophe before whatever a spreadsheet would run, also where one with other separators would start a cell.
 * Signs alone, numbers and SAMPA's @ are left: without a bracket or an operator, @ can call nothing.
 */
export function inertText(text: string): string {
  return text.replace(/[^;\t\r\n]+/g, (cell) => {
    const plain = cell.normalize('NFKC').replace(/^[\s"]+/, '');
    const isFormula = /^(=.|[+-].*[\p{L}(]|[+-].*\d.*[-+*/^&|!]|@.*[(|!=+*&[])/u.test(plain);
    return isFormula ? `'${cell}` : cell;
  });
}
