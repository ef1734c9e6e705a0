import { checkOptions } from '../dsp/options.ts';
import { sumOf } from '../dsp/sums.ts';
import { bestAssignment } from './assignment.ts';

/** A stretch in which one talker speaks, in seconds. */
export interface Turn {
  name: string;
  start: number;
  end: number;
}

/** Each rate is a share of the true speech, in which two talkers at once count twice. NaN without any. */
export interface DiarizationErrors {
  /** The sum of the other three. */
  diarizationErrorRate: number;
  missedRate: number;
  falseAlarmRate: number;
  /** Speech that is given to the wrong talker. */
  confusionRate: number;
}

/** A stretch in which nobody starts or stops, with the talkers who speak in the truth and in the result. */
interface Stretch {
  seconds: number;
  truly: string[];
  found: string[];
}

/**
 * The diarization error as NIST scores it, overlaps included, under the best pairing of the names.
 * `collar` is the time on each side of a true turn's edge that is not scored.
 */
export function diarizationErrors(
  turns: readonly Turn[],
  reference: readonly Turn[],
  options: { collar?: number } = {},
): DiarizationErrors {
  checkOptions('diarizationErrors', options, { collar: true });
  const { collar = 0.25 } = options;
  if (!(collar >= 0)) throw new RangeError(`collar must be a number of seconds from 0 up, but is ${collar}.`);
  const stretches = stretchesOf(turns, reference, collar);
  const total = (count: (stretch: Stretch) => number) => sumOf(stretches.map((each) => each.seconds * count(each)));
  const [trueNames, foundNames] = [reference, turns].map((list) => [...new Set(list.map(({ name }) => name))]);
  const shared = trueNames.map(() => foundNames.map(() => 0));
  for (const { seconds, truly, found } of stretches) {
    for (const name of truly) {
      for (const other of found) shared[trueNames.indexOf(name)][foundNames.indexOf(other)] += seconds;
    }
  }
  const right = sumOf(bestAssignment(shared).map((column, row) => shared[row][column] ?? 0));
  const speech = total(({ truly }) => truly.length);
  const missedRate = total(({ truly, found }) => Math.max(truly.length - found.length, 0)) / speech;
  const falseAlarmRate = total(({ truly, found }) => Math.max(found.length - truly.length, 0)) / speech;
  const confusionRate = Math.max(total(({ truly, found }) => Math.min(truly.length, found.length)) - right, 0) / speech;
  return {
    diarizationErrorRate: missedRate + falseAlarmRate + confusionRate,
    missedRate,
    falseAlarmRate,
    confusionRate,
  };
}

/** The share of the time with speech in which two or more talk. */
export function overlapShare(turns: readonly Turn[]): number {
  const stretches = stretchesOf([], turns, 0);
  const seconds = (least: number) => sumOf(stretches.map((each) => (each.truly.length >= least ? each.seconds : 0)));
  return seconds(2) / seconds(1);
}

function stretchesOf(turns: readonly Turn[], reference: readonly Turn[], collar: number): Stretch[] {
  const collars = reference
    .flatMap(({ start, end }) => [start, end])
    .map((edge) => ({ name: '', start: edge - collar, end: edge + collar }));
  const layers = [reference, turns, collars].map((list) => ({ list, open: new Set<Turn>() }));
  const edges = layers.flatMap(({ list, open }) =>
    list.flatMap((turn) => [
      { time: turn.start, pass: () => open.add(turn) },
      { time: turn.end, pass: () => open.delete(turn) },
    ]),
  );
  edges.sort((a, b) => a.time - b.time);
  return edges.slice(0, -1).flatMap(({ time, pass }, index) => {
    pass();
    const [truly, found, unscored] = layers.map(({ open }) => [...new Set(Array.from(open, ({ name }) => name))]);
    return unscored.length > 0 ? [] : [{ seconds: edges[index + 1].time - time, truly, found }];
  });
}
