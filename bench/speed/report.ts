import { printTable } from '../support/table.ts';
import type { Usage } from './measure.ts';
import type { Row } from './rows.ts';

const UNITS = { cpuSeconds: 's CPU', clockSeconds: 's clock', megabytes: 'MB' };

/** Prints each row's figures, ratio and target. `usages` lacks the programs that are not installed. */
export function printRows(rows: Row[], usages: Map<string, Usage>): void {
  const header = ['row', 'Rahmonic', 'took', 'against', 'took', 'ratio', 'target', 'met'];
  const cells = rows.map(({ name, ours, other, figure, target, isGoal }) => {
    const [own, theirs] = [ours, other].map((program) => usages.get(program?.name ?? '')?.[figure] ?? Number.NaN);
    const show = (value: number) => `${value.toPrecision(value < 1000 ? 3 : 4)} ${UNITS[figure]}`;
    const isSpeed = 'atLeast' in target;
    const result = isSpeed ? theirs / own : own / (other ? theirs : 1);
    const bound = isSpeed ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`;
    const wanted = `${bound} ${other ? '×' : UNITS[figure]}${isGoal ? ' (goal)' : ''}`;
    const met = (isSpeed ? result >= target.atLeast : result <= target.atMost) ? 'yes' : 'NO';
    const start = [name, ours.name, show(own)];
    if (!other) return [...start, '', '', '', wanted, met];
    if (Number.isNaN(theirs)) return [...start, other.name, 'missing', '', wanted, ''];
    return [...start, other.name, show(theirs), `${result.toFixed(2)} ×${isSpeed ? ' as fast' : ''}`, wanted, met];
  });
  printTable(header, cells);
}
