/** Aligns rows of cells for a terminal: the first column to the left, and the figures to the right. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const align = (cell: string, column: number) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column)));
  return rows.map((row) => `${row.map(align).join('   ').trimEnd()}\n`).join('');
}
