import { meanOf } from '../dsp/sums.ts';
import { cosine, deflate, type Place, placeOf } from './places.ts';

export const SEAT_SETTINGS = {
  /**
   * Places with a smaller cosine than the first are apart: two talkers give under 0.2, and two groups of one talker's
   * segments over 0.3. The others are tried in turn when fewer talkers are found than the user has counted.
   */
  apartCosines: [0.27, 0.45, 0.6, 0.75],
  /** A segment is at a seat if it is this share as like it as the seat is like itself. */
  heardShare: 0.3,
  /** Segments this few apart are neighbours. */
  nearSegments: 4,
  /** Where a walk passes from one seat to the next, this share of the neighbours' similarity is neither seat's. */
  walkShare: 0.12,
  /** Seats that are only just apart need no more than one smooth change from one to the other. */
  stroll: { cosine: 0.15, share: 0.4, strayShare: 0.1 },
  /** A talker moves if their segments that lie so far apart are less than this share as alike as neighbours are. Walks give under 0.6, and seats over 0.8. */
  farSegments: 12,
  stillShare: 0.7,
};

/** For each of the first `count` segments, the index of the seat that it is at, or −1. */
export function assignSegments(seats: readonly Place[], count: number): number[] {
  return Array.from({ length: count }, (_, segment) => {
    const fits = seats.map(({ affinities, purity }) => affinities[segment] / purity);
    const best = Math.max(...fits);
    return best > SEAT_SETTINGS.heardShare ? fits.indexOf(best) : -1;
  });
}

/**
 * The pairs of seats that one talker has walked between. Two talkers who overlap also pass smoothly from one seat to the
 * other, but through a mixture of both, whereas a walk leads through places of its own.
 */
export function findWalks(similarities: readonly Float32Array[], seats: readonly Place[], count: number): number[][] {
  const { nearSegments, walkShare, stroll } = SEAT_SETTINGS;
  const residuals = similarities.map((row) => row.slice());
  for (const { members } of seats) deflate(residuals, placeOf(residuals, members));
  const assigned = assignSegments(seats, count);
  const pairs = seats.flatMap((_, b) => Array.from({ length: b }, (_, a) => [a, b]));
  return pairs.filter(([a, b]) => {
    const segments = [...assigned.keys()].filter((segment) => assigned[segment] === a || assigned[segment] === b);
    const neighbours = segments.flatMap((i, at) => segments.slice(at + 1, at + 1 + nearSegments).map((j) => [i, j]));
    const meanAt = (matrix: readonly Float32Array[], isAcross: boolean) =>
      meanOf(neighbours.flatMap(([i, j]) => ((assigned[i] !== assigned[j]) === isAcross ? matrix[i][j] : [])));
    const usual = meanAt(similarities, false);
    const isClose =
      cosine(seats[a], seats[b]) > stroll.cosine &&
      strayShare(segments.map((segment) => assigned[segment])) <= stroll.strayShare;
    return (
      meanAt(residuals, true) > walkShare * usual || (isClose && meanAt(similarities, true) > stroll.share * usual)
    );
  });
}

/** The share of a run of two seats that is out of place, if all of the first seat came before all of the second. */
function strayShare(run: readonly number[]): number {
  let strays = run.filter((seat) => seat === run[0]).length;
  let fewest = strays;
  for (const seat of run) {
    strays += seat === run[0] ? -1 : 1;
    fewest = Math.min(fewest, strays);
  }
  return fewest / run.length;
}

/** Whether segments grow less alike with the time between them. Those that are like no other are pauses, and do not count. */
export function isMoving(similarities: readonly Float32Array[], segments: readonly number[]): boolean {
  const { stillShare, nearSegments, farSegments, heardShare } = SEAT_SETTINGS;
  // Adjacent segments can share a syllable, and are alike for that.
  const likeness = segments.map((a) =>
    Math.max(...segments.map((b) => (Math.abs(a - b) > 1 ? similarities[a][b] : 0))),
  );
  const heard = segments.filter((_, at) => likeness[at] > heardShare * Math.max(...likeness));
  const meanApart = (least: number, most: number) =>
    meanOf(heard.flatMap((a) => heard.filter((b) => b - a >= least && b - a <= most).map((b) => similarities[a][b])));
  // A few seconds of speech hold too few segments that are far apart.
  if (heard.length < 1.5 * farSegments) return false;
  return meanApart(farSegments, Number.POSITIVE_INFINITY) < stillShare * meanApart(2, nearSegments);
}
