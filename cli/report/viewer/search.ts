import { type Interval, MAX_JOINED_SECONDS, type Tier, type Track } from './data.ts';

/** The first item that passes a test which, once passed, all later ones pass too. */
export function firstWhere<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The nearest frame, if there is one near. */
export function frameAt({ time }: Track, seconds: number): number | undefined {
  const after = firstWhere(time, (at) => at >= seconds);
  const frame = after === time.length || seconds - time[after - 1] < time[after] - seconds ? after - 1 : after;
  return Math.abs(time[frame] - seconds) < MAX_JOINED_SECONDS ? frame : undefined;
}

/** The interval at a time, or a point within `reach` of it. */
export function intervalAt({ intervals }: Tier, time: number, reach: number): Interval | undefined {
  return intervals.find(({ start, end }) =>
    start === end ? Math.abs(time - start) <= reach : start <= time && time < end,
  );
}
