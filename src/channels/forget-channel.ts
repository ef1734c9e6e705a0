/**
 * Clears a channel's rows and columns in a column-major complex matrix whose rows, and whose columns if there are
 * several, run through the channels one or more times.
 */
export function forgetChannel(
  matrix: Float32Array,
  rowCount: number,
  width: number,
  channel: number,
  channelCount: number,
): void {
  const entry = 2 * width;
  const hasColumns = matrix.length > entry * rowCount;
  for (let index = 0; index * entry < matrix.length; index++) {
    const isHit =
      index % channelCount === channel || (hasColumns && Math.floor(index / rowCount) % channelCount === channel);
    if (isHit) matrix.fill(0, index * entry, (index + 1) * entry);
  }
}
