// Who has the floor, from the talkers' shares of each sampled frame.
import type { TalkerMask } from './masks.ts';

export const FLOOR_SETTINGS = {
  /** A talker speaks where their share, averaged over so long, exceeds this. One who is silent is left about 0.03. */
  leastShare: 0.1,
  smoothingSeconds: 0.1,
  /** Their stream is open for this long before and after, for the faint edges of words. */
  marginSeconds: 0.2,
  /** To take the lead, a talker must gain this much share × seconds on the one who has it. */
  switchCost: 0.05,
};

/** For each sampled frame, by the talkers' numbers. */
export interface Floor {
  /** Those who speak. */
  speaking: number[][];
  /** First the leader, who has most of the sound about this time, even in a pause. Then all who speak, are about to, or just did. */
  open: number[][];
}

export function floorOf(masks: readonly TalkerMask[], sampleSeconds: number): Floor {
  const { leastShare, smoothingSeconds, marginSeconds, switchCost } = FLOOR_SETTINGS;
  const around = (values: Float32Array, sample: number, seconds: number) => {
    const reach = Math.round(seconds / sampleSeconds);
    return values.subarray(Math.max(0, sample - reach), sample + reach + 1);
  };
  const shares = masks.map(({ activity }) =>
    activity.map((_, sample) =>
      around(activity, sample, smoothingSeconds / 2).reduce((sum, share, _, { length }) => sum + share / length, 0),
    ),
  );
  const leader = bestPath(
    masks.map(({ activity }) => activity),
    switchCost / sampleSeconds,
  );
  const those = (isIn: (place: number) => boolean) => masks.flatMap(({ talker }, place) => (isIn(place) ? talker : []));
  const isNear = (place: number, sample: number) =>
    around(shares[place], sample, marginSeconds).some((share) => share > leastShare);
  return {
    speaking: leader.map((_, sample) => those((place) => shares[place][sample] > leastShare)),
    open: leader.map((leading, sample) => [
      masks[leading].talker,
      ...those((place) => place !== leading && isNear(place, sample)),
    ]),
  };
}

/** The Viterbi path through each state's gains over time. */
function bestPath(gains: readonly Float32Array[], switchCost: number): number[] {
  let totals = gains.map(() => 0);
  const sources = Array.from(gains[0], (_, time) => {
    const top = Math.max(...totals);
    const from = totals.map((total, state) => (total >= top - switchCost ? state : totals.indexOf(top)));
    totals = totals.map((total, state) => Math.max(total, top - switchCost) + gains[state][time]);
    return from;
  });
  const path = [totals.indexOf(Math.max(...totals))];
  for (let time = sources.length - 1; time > 0; time--) path.push(sources[time][path[path.length - 1]]);
  return path.reverse();
}
