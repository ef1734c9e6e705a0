/**
 * Pairs rows with columns so that the sum of their scores is greatest, by the Hungarian method with shortest
 * augmenting paths. Gives each row's column, or -1 for rows that are left over.
 */
export function bestAssignment(scores: readonly (readonly number[])[]): number[] {
  const columnCount = scores[0]?.length ?? 0;
  const size = Math.max(scores.length, columnCount);
  const [rowPrice, columnPrice] = [new Float64Array(size), new Float64Array(size + 1)];
  // Each search starts from a column of its own, past the last.
  const rowOf = new Int32Array(size + 1).fill(-1);
  for (let row = 0; row < scores.length; row++) {
    const slack = new Float64Array(size).fill(Infinity);
    const before = new Int32Array(size);
    const reached = new Set<number>();
    let column = size;
    for (rowOf[size] = row; rowOf[column] >= 0; ) {
      reached.add(column);
      const from = rowOf[column];
      let nearest = -1;
      for (let other = 0; other < size; other++) {
        if (reached.has(other)) continue;
        const cost = -(scores[from][other] ?? 0) - rowPrice[from] - columnPrice[other];
        if (cost < slack[other]) [slack[other], before[other]] = [cost, column];
        if (nearest < 0 || slack[other] < slack[nearest]) nearest = other;
      }
      const step = slack[nearest];
      for (const other of reached) {
        rowPrice[rowOf[other]] += step;
        columnPrice[other] -= step;
      }
      for (let other = 0; other < size; other++) slack[other] -= step;
      column = nearest;
    }
    for (; column !== size; column = before[column]) rowOf[column] = rowOf[before[column]];
  }
  return scores.map((_, row) => rowOf.subarray(0, columnCount).indexOf(row));
}
