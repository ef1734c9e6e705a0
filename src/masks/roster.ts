import { meanOf } from '../dsp/sums.ts';
import { vectors } from '../kernels/vectors.ts';
import { StoredMatrix } from '../linalg/matrix.ts';
import { MAX_TALKERS, type TalkerHints } from './masks.ts';
import type { Passage } from './passage.ts';
import { cosine, findPlaces, largest, PLACE_SETTINGS, type Place, placeOf } from './places.ts';
import { assignSegments, findWalks, isMoving, SEAT_SETTINGS } from './seats.ts';
import { Signatures, talkerBand } from './signatures.ts';
import { voicing } from './voicing.ts';

export const ROSTER_SETTINGS = {
  /** Machines reach 0.46, and a voice has about 0.5 even at an SNR of −10 dB. */
  leastVoicing: 0.47,
  /** A place that is much fainter than a talker's needs up to this much more, since it hears their reverberation. */
  leakedVoicing: 0.1,
  /** The segments by which a seat is remembered. Half are its first, and half its latest. */
  examples: 8,
  mostSeats: 16,
};

/** A place that is apart from all other seats, and the talker who speaks from it. One who walks has several. */
export interface Seat {
  place: Place;
  talker: number;
}

/** Who is heard in a passage. */
export interface Attendance {
  /** Of the passage's segments, and then of the examples from earlier passages. */
  signatures: Signatures;
  seats: Seat[];
  /** At least one: if nobody is heard, the last who was. */
  talkers: { talker: number; isNew: boolean; isMoving: boolean }[];
}

/** Counts the talkers by where their voices come from, and knows them again in later passages. */
export class Roster {
  private readonly hints: TalkerHints;
  /** From the one that was heard longest ago. */
  private seats: { talker: number; examples: StoredMatrix[] }[] = [];
  /** Whether nobody was heard in the last passage, so that the beam had only noise to learn from. */
  private wasEmpty = false;

  constructor(hints: TalkerHints) {
    this.hints = hints;
  }

  call(passage: Passage, isWholeStream: boolean): Attendance {
    const count = passage.segmentCount;
    const band = talkerBand(passage.layout);
    const segments = Array.from({ length: count }, (_, segment) =>
      StoredMatrix.of(passage.frames(vectors(), segment).band(band.first, band.width)),
    );
    const members = this.seats.map(({ examples }) => examples.map((example) => segments.push(example) - 1));
    const signatures = new Signatures(band, segments);
    const similarities = signatures.similarities();
    const known = this.seats.map(({ talker }, seat) => ({ talker, place: placeOf(similarities, members[seat]) }));

    const coverages = this.hints.turns?.map((turns) => passage.coverage(turns));
    const seats = coverages
      ? seatsOfTurns(known, similarities, coverages, passage.samplesPerSegment)
      : this.findSeats(known, signatures, similarities, count, isWholeStream);
    const assigned = assignSegments(
      seats.map(({ place }) => place),
      count,
    );
    const heard = seats.filter(({ talker }, seat) =>
      coverages ? coverages[talker].includes(1) : assigned.includes(seat),
    );
    const talkers =
      heard.length > 0 ? [...new Set(heard.map(({ talker }) => talker))] : [this.seats.at(-1)?.talker ?? 0];
    const newSeats = heard.filter((seat) => this.wasEmpty || seats.indexOf(seat) >= known.length);
    this.wasEmpty = heard.length === 0;
    this.remember(seats, heard, segments, count);
    return {
      signatures,
      seats: heard,
      talkers: talkers.sort().map((talker) => ({
        talker,
        isNew: newSeats.some((seat) => seat.talker === talker),
        isMoving: isMoving(
          similarities,
          [...assigned.keys()].filter((segment) => talkers.length === 1 || seats[assigned[segment]]?.talker === talker),
        ),
      })),
    };
  }

  /** The known seats, and then the new ones. */
  private findSeats(
    known: Seat[],
    signatures: Signatures,
    similarities: Float32Array[],
    count: number,
    isWholeStream: boolean,
  ): Seat[] {
    const places = findPlaces(
      similarities,
      count,
      known.map(({ place }) => place),
    );
    let seats = known;
    for (const limit of SEAT_SETTINGS.apartCosines) {
      const chosen = known.map(({ place }) => place);
      for (const place of places) {
        const isApart = chosen.every((other) => cosine(other, place) < limit);
        if (isApart && isVoice(signatures, place, chosen)) chosen.push(place);
      }
      if (chosen.length > known.length)
        seats = this.number(known, chosen, findWalks(similarities, chosen, count), count);
      // In a longer stream, those who are missing may be yet to speak.
      if (!isWholeStream || new Set(seats.map(({ talker }) => talker)).size >= (this.hints.count ?? 0)) break;
    }
    return seats;
  }

  /** Gives each new seat its talker. Newcomers are numbered as they first speak, and those past the count join their likest. */
  private number(known: Seat[], places: Place[], walks: number[][], count: number): Seat[] {
    // A group is named after its first seat. Known talkers are never joined.
    let groups = places.map((_, seat) =>
      seat < known.length ? known.findIndex(({ talker }) => talker === known[seat].talker) : seat,
    );
    const join = (a: number, b: number) => {
      const [low, high] = [Math.min(groups[a], groups[b]), Math.max(groups[a], groups[b])];
      if (high >= known.length) groups = groups.map((group) => (group === high ? low : group));
    };
    for (const [a, b] of walks) join(a, b);
    for (const seat of [...new Set(groups)].slice(this.hints.count ?? MAX_TALKERS)) {
      join(
        seat,
        largest(
          places.map((other) => cosine(other, places[seat])),
          seat,
          1,
        )[0],
      );
    }
    const inTime = assignSegments(places, count).flatMap((seat) => groups[seat] ?? []);
    const newcomers = [...new Set([...inTime, ...groups])].filter((group) => group >= known.length);
    const first = new Set(known.map(({ talker }) => talker)).size;
    return places.map((place, seat) => ({
      place,
      talker: known[groups[seat]]?.talker ?? first + newcomers.indexOf(groups[seat]),
    }));
  }

  private remember(seats: Seat[], heard: Seat[], segments: StoredMatrix[], count: number): void {
    const { examples: most, mostSeats } = ROSTER_SETTINGS;
    const updated = seats.map((seat, index) => {
      const { affinities, purity, members } = seat.place;
      const old = this.seats[index]?.examples ?? [];
      const latest = largest(affinities, count, most)
        .filter((segment) => members.includes(segment) || affinities[segment] > PLACE_SETTINGS.coreShare * purity)
        .map((segment) => segments[segment]);
      const examples = [...old.slice(0, most / 2), ...latest, ...old.slice(most / 2)].slice(0, most);
      return { talker: seat.talker, examples, isHeard: heard.includes(seat) };
    });
    this.seats = updated.sort((a, b) => Number(a.isHeard) - Number(b.isHeard));
    while (this.seats.length > mostSeats) {
      const spare = this.seats.findIndex(
        (seat) => this.seats.findLast(({ talker }) => talker === seat.talker) !== seat,
      );
      this.seats.splice(spare, 1);
    }
  }
}

/** A seat for each talker whose turns are given, from the segments that they have most to themselves. */
function seatsOfTurns(known: Seat[], similarities: Float32Array[], coverages: Float32Array[], samples: number): Seat[] {
  const count = coverages[0].length / samples;
  const shareOf = (coverage: Float32Array, segment: number) =>
    meanOf(coverage.subarray(segment * samples, (segment + 1) * samples));
  const newcomers = coverages.flatMap((own, talker) => {
    if (known.some((seat) => seat.talker === talker) || !own.includes(1)) return [];
    const shares = Array.from(
      { length: count },
      (_, segment) =>
        shareOf(own, segment) ** 2 /
        Math.max(
          1,
          coverages.reduce((sum, coverage) => sum + shareOf(coverage, segment), 0),
        ),
    );
    const members = [...shares.keys()].filter((segment) => shares[segment] >= Math.max(...shares));
    return [{ talker, place: placeOf(similarities, members) }];
  });
  return [...known, ...newcomers];
}

/** Whether a place sounds like a voice, when the voices from other places are turned away. */
function isVoice(signatures: Signatures, place: Place, others: readonly Place[]): boolean {
  const { leastVoicing, leakedVoicing } = ROSTER_SETTINGS;
  const faintness = 1 - place.purity / Math.max(place.purity, ...others.map(({ purity }) => purity));
  const v = vectors();
  const [own, ...rest] = [place, ...others].map(({ members }) => members.slice(0, ROSTER_SETTINGS.examples));
  return (
    meanOf(signatures.beamSnrs(v, own, rest).map((snr) => voicing(v, snr, signatures.band))) >
    leastVoicing + faintness * leakedVoicing
  );
}
