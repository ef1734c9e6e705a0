import { PITCH_HOP_SECONDS, type PitchContour } from './track.ts';

/** Refuses what `contourReader` cannot read. `name` is what the message calls the contour. */
export function checkContour({ time, f0 }: PitchContour, name: string): void {
  if (typeof time?.length !== 'number' || time.length !== f0?.length) {
    throw new TypeError(
      `Expected the ${name} to have equally long arrays time and f0, but got ${time?.length} and ${f0?.length} values.`,
    );
  }
  for (let frame = 1; frame < time.length; frame++) {
    if (time[frame] > time[frame - 1]) continue;
    throw new RangeError(
      `The ${name}'s times must rise, but ${time[frame]} s follows ${time[frame - 1]} s; give its frames at rising times.`,
    );
  }
}

/**
 * Reads a contour at times that lie close together: geometrically between two pitches, else from the nearer frame.
 * It gives 0 more than a hop from any frame, so a track gains nothing by leaving frames out.
 */
export function contourReader(times: ArrayLike<number>, pitches: ArrayLike<number>): (time: number) => number {
  const hop = medianStep(times);
  let before = 0;
  return (time) => {
    while (before > 0 && times[before] > time) before--;
    while (times[before + 1] <= time) before++;
    const after = Math.min(before + 1, times.length - 1);
    const nearer = time - times[before] <= times[after] - time ? before : after;
    if (!(Math.abs(time - times[nearer]) <= hop && pitches[nearer] > 0)) return 0;
    const step = times[after] - times[before];
    const isBetween = time > times[before] && time < times[after] && step < 2 * hop;
    if (!(isBetween && pitches[before] > 0 && pitches[after] > 0)) return pitches[nearer];
    return pitches[before] * (pitches[after] / pitches[before]) ** ((time - times[before]) / step);
  };
}

function medianStep(times: ArrayLike<number>): number {
  if (times.length < 2) return PITCH_HOP_SECONDS;
  const steps = Float64Array.from({ length: times.length - 1 }, (_, frame) => times[frame + 1] - times[frame]);
  return steps.sort()[(steps.length - 1) >> 1];
}
