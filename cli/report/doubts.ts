import { doubtAt, type Stretch, type Track } from './viewer/data.ts';

const STRETCH_SECONDS = 0.25;
const MAX_COUNT = 50;
/** Each start and end of a voice has a doubtful frame or two, which alone stay under this mean. */
const MIN_DOUBT = 0.08;

/** The stretches in which the tracks are least certain, the worst first. No two overlap. */
export function leastCertain(tracks: readonly Track[]): Stretch[] {
  const candidates = tracks.flatMap((track) => {
    const { time } = track;
    const found: (Stretch & { doubt: number })[] = [];
    for (let first = 0, end = 0, sum = 0; end < time.length; sum -= doubtAt(track, first++)) {
      while (time[end] < time[first] + STRETCH_SECONDS) sum += doubtAt(track, end++);
      const doubt = sum / (end - first);
      if (doubt >= MIN_DOUBT) found.push({ start: time[first], end: time[end - 1], doubt });
    }
    return found;
  });
  const chosen: Stretch[] = [];
  for (const { start, end } of candidates.sort((a, b) => b.doubt - a.doubt)) {
    if (chosen.length === MAX_COUNT) break;
    if (chosen.every((other) => other.end < start || other.start > end)) chosen.push({ start, end });
  }
  return chosen;
}
