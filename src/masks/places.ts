import { meanOf } from '../dsp/sums.ts';

export const PLACE_SETTINGS = {
  /** A place needs about a second of sound. */
  leastSegments: 4,
  /** Segments found a place together if they are this share as like it as it is like itself. */
  coreShare: 0.8,
  /** The search ends at a group of which the places so far leave less than this share unexplained, */
  leastNovelty: 0.3,
  /** or at one whose unexplained similarity is so small that noise could give it. */
  leastPurity: 0.03,
  mostPlaces: 16,
};

/** Segments whose sound comes from one place. */
export interface Place {
  members: number[];
  /** The members' mean similarity with each other. Noise, reverberation and a second talker lower it. */
  purity: number;
  /** Each segment's mean similarity with the members. */
  affinities: Float32Array;
}

/** Near 1 for one place, and near 0 or below for two that have nothing in common. */
export function cosine(a: Place, b: Place): number {
  return meanOf(b.members.map((member) => a.affinities[member])) / Math.sqrt(Math.max(1e-9, a.purity * b.purity));
}

export function placeOf(similarities: readonly Float32Array[], members: number[]): Place {
  const affinities = new Float32Array(similarities.length);
  for (const member of members) {
    for (let other = 0; other < affinities.length; other++) affinities[other] += similarities[member][other];
  }
  for (let other = 0; other < affinities.length; other++) {
    affinities[other] /= Math.max(1, members.length - Number(members.includes(other)));
  }
  return { members, affinities, purity: meanOf(members.map((member) => affinities[member])) };
}

/**
 * Finds places among the first `count` segments by successive projection, as Laufer-Goldshtein, Talmon and Gannot (2018)
 * find talkers: the purest group is a place, what it explains is taken out, and so on. The known places go first.
 */
export function findPlaces(similarities: readonly Float32Array[], count: number, known: readonly Place[]): Place[] {
  const { leastSegments, leastNovelty, leastPurity, mostPlaces } = PLACE_SETTINGS;
  const residuals = similarities.map((row) => row.slice());
  for (const { members } of known) deflate(residuals, placeOf(residuals, members));
  const places: Place[] = [];
  while (count >= leastSegments && places.length < mostPlaces) {
    const novel = purestGroup(residuals, count);
    const place = placeOf(similarities, novel.members);
    if (novel.purity < Math.max(leastPurity, leastNovelty * place.purity)) break;
    places.push(place);
    deflate(residuals, novel);
  }
  return places;
}

function purestGroup(similarities: readonly Float32Array[], count: number): Place {
  const { leastSegments, coreShare } = PLACE_SETTINGS;
  let best = { members: [] as number[], sum: Number.NEGATIVE_INFINITY };
  for (let seed = 0; seed < count; seed++) {
    const members = [seed, ...largest(similarities[seed], count, leastSegments - 1, seed)];
    let sum = 0;
    for (const a of members) for (const b of members) sum += similarities[a][b];
    if (sum > best.sum) best = { members, sum };
  }
  let group = placeOf(similarities, best.members);
  for (let turn = 0; turn < 2; turn++) {
    const { affinities, purity } = group;
    const size = affinities.subarray(0, count).filter((affinity) => affinity > coreShare * purity).length;
    group = placeOf(similarities, largest(affinities, count, Math.max(leastSegments, size)));
  }
  return group;
}

/** The indices of the `size` largest of the first `count` values, from the largest down. */
export function largest(values: ArrayLike<number>, count: number, size: number, except = -1): number[] {
  const indices: number[] = [];
  for (let index = 0; index < count; index++) {
    let place = indices.length;
    while (place > 0 && values[indices[place - 1]] < values[index]) place--;
    if (place >= size || index === except) continue;
    indices.splice(place, 0, index);
    indices.length = Math.min(indices.length, size);
  }
  return indices;
}

/** A segment holds a place's sound or does not, so only positive affinities are taken out. */
export function deflate(similarities: readonly Float32Array[], { affinities, purity }: Place): void {
  if (purity < PLACE_SETTINGS.leastPurity) return;
  similarities.forEach((row, i) => {
    const share = Math.max(0, affinities[i]) / purity;
    for (let j = 0; j < row.length; j++) if (j !== i) row[j] -= share * Math.max(0, affinities[j]);
  });
}
