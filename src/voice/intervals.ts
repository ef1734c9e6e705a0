/** A stretch of a recording, in seconds. A point in time ends where it starts. */
export interface Interval {
  start: number;
  end: number;
  label: string;
}

/** A named row of intervals or points, in order of time. */
export interface Tier {
  name: string;
  intervals: Interval[];
}
