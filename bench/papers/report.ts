import { meanOf } from '../../src/dsp/sums.ts';
import { printTable } from '../support/table.ts';
import { type Condition, type Measure, meanScores, type Scores } from './experiment.ts';

/** That one method scores above another. */
export interface Claim {
  measure: Measure;
  higher: string;
  lower: string;
  /** The conditions that the claim is about. Default: all. */
  noise?: string;
  snrDb?: number;
  /** What the paper says of the difference. */
  stated: string;
}

export function printSection(title: string, [header, ...rows]: string[][]): void {
  console.log(`### ${title}\n`);
  printTable(header, rows);
}

export function formatScores(scores: Scores): string {
  return Object.values(scores)
    .map((value) => value.toFixed(1))
    .join(' / ');
}

/** A row for each method and a column for each noise, averaged over the SNRs. */
export function printMeans(title: string, conditions: Condition[]): void {
  const noises = [...new Set(conditions.map(({ noise }) => noise))];
  const [{ scores: first }] = conditions;
  const rows = Object.keys(first).map((method) => [
    method,
    ...noises.map((name) =>
      formatScores(meanScores(conditions.filter(({ noise }) => noise === name).map(({ scores }) => scores[method]))),
    ),
  ]);
  printSection(`${title}: ${Object.keys(Object.values(first)[0]).join(' / ')}`, [['method', ...noises], ...rows]);
}

export function printClaims(title: string, claims: Claim[], conditions: Condition[]): void {
  const rows = claims.flatMap(({ measure, higher, lower, noise, snrDb, stated }) => {
    const differences = conditions
      .filter((condition) => condition.noise === (noise ?? condition.noise))
      .filter((condition) => condition.snrDb === (snrDb ?? condition.snrDb))
      .map(({ scores }) => Number(scores[higher][measure]) - Number(scores[lower][measure]));
    if (differences.length === 0) return [];
    const where = [noise, snrDb === undefined ? '' : `${snrDb} dB`].filter(Boolean).join(', ') || 'all';
    const above = `${differences.filter((difference) => difference > 0).length} of ${differences.length}`;
    return [[measure, `${higher} − ${lower}`, where, stated, meanOf(differences).toFixed(2), above]];
  });
  printSection(title, [['measure', 'difference', 'conditions', 'stated', 'mean', 'positive in'], ...rows]);
}
