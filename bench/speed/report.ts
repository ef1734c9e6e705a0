import { printTable } from '../support/table.ts';
import type { Usage } from './measure.ts';
import type { Row } from './rows.ts';

const UNITS = { cpuSeconds: 's CPU', clockSeconds: 's clock', megabytes: 'MB' };

/** Prints each row's figures, ratio and target. `usages` lacks the programs that are not installed. */
export function printRows(rows: Row[], usages: Map<string, Usage>): void {
  const header = ['row', 'Rahmonic', 'took', 'against', 'took', 'ratio', 'target'];
  const cells = rows.map(({ name, ours, other, figure, target }) => {
    const [own, theirs] = [ours, other].map(
      (program) => (program.usage ?? usages.get(program.name))?.[figure] ?? Number.NaN,
    );
    const show = (value: number) =>
      Number.isNaN(value) ? 'missing' : `${value.toPrecision(value < 1000 ? 3 : 4)} ${UNITS[figure]}`;
    const [ratio, aim] =
      'atLeast' in target
        ? [`${(theirs / own).toFixed(2)} × as fast`, `≥ ${target.atLeast}`]
        : [`${(own / theirs).toFixed(2)} ×`, `≤ ${target.atMost}`];
    return [name, ours.name, show(own), other.name, show(theirs), Number.isNaN(theirs) ? '' : ratio, aim];
  });
  printTable(header, cells);
}
