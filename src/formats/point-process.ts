/** Times as a Praat PointProcess in the short text form. A tenth of a microsecond keeps the finest jitter. */
export function formatPointProcess(times: Iterable<number>, start: number, end: number): string {
  const points = Array.from(times, (time) => time.toFixed(7));
  const head = ['File type = "ooTextFile"', 'Object class = "PointProcess"', ''];
  return [...head, start, end, points.length, ...points, ''].join('\n');
}
