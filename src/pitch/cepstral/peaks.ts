/** Walks uphill from `index` to the top of its peak. */
export function climb(values: Float32Array, index: number): number {
  let top = index;
  while (top + 1 < values.length && values[top + 1] > values[top]) top++;
  while (top > 0 && values[top - 1] > values[top]) top--;
  return top;
}

/** Fills `places` with the highest peaks other than the one at `taken`, best first, and then with −1. */
export function runnersUp(values: Float32Array, taken: number, places: Int32Array): void {
  for (let rank = 0; rank < places.length; rank++) places[rank] = -1;
  for (let index = 1; index < values.length - 1; index++) {
    const value = values[index];
    if (value <= 0 || value <= values[index - 1] || value < values[index + 1] || index === taken) continue;
    let rank = places.length;
    while (rank > 0 && (places[rank - 1] < 0 || values[places[rank - 1]] < value)) {
      if (rank < places.length) places[rank] = places[rank - 1];
      rank--;
    }
    if (rank < places.length) places[rank] = index;
  }
}
