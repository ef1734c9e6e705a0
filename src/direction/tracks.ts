import { arrivalDelays, distanceBetween, type Position, translate } from '../../arrays/index.ts';
import { writeDelay } from '../dsp/delay.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';
import type { Matrix } from '../linalg/matrix.ts';
import type { Aperture } from './aperture.ts';
import type { FoundDirection } from './scanner.ts';
import { seenAs, Votes } from './votes.ts';

export const TRACK_SETTINGS = {
  /** A machine's bumps reach about the first strength. A talker is new at that, and goes on down to the second. */
  strength: { founding: 0.015, speaking: 0.008 },
  /** A new direction is a talker's once it has been found so often, with no longer gap: a knock fades sooner. */
  confirmation: { count: 3, gapSeconds: 2 },
  /** Directions whose unit vectors differ by less are one talker's: 17 degrees. The way that they have lately come is added. */
  reach: 0.3,
  travelSeconds: 3,
  /** A second talker speaks too if they add this share of what the strongest adds to the power that is explained. */
  secondShare: 0.3,
  mostTalkers: 8,
};

/** A talker, by where they are. */
export interface LocatedTalker extends FoundDirection {
  /** Counted from 0 as they first speak. It stays theirs while they stay, or move as they speak. */
  talker: number;
}

interface Track {
  /** Absent until it is confirmed. */
  talker?: number;
  direction: FoundDirection;
  /** A plane wave from there. */
  steering: Float32Array;
  /** Where it was a few seconds of speech ago. */
  trail: Position;
  votes: Votes;
  count: number;
  lastTime: number;
}

/**
 * Keeps a direction for each talker. A small array places two who speak at once between them, so a direction counts
 * only if it explains the sound better than the known ones do, when each of them may take the bins that suit it.
 */
export class Tracks {
  private readonly aperture: Aperture;
  private tracks: Track[] = [];

  constructor(aperture: Aperture) {
    this.aperture = aperture;
  }

  /** Takes the last moments' cross-spectra and their best direction, and gives those who speak, the strongest first. */
  update(time: number, crossSpectra: Matrix, found: FoundDirection): LocatedTalker[] {
    const { strength, confirmation, secondShare } = TRACK_SETTINGS;
    const { v } = crossSpectra;
    this.tracks = this.tracks.filter(
      ({ talker, lastTime }) => talker !== undefined || time - lastTime < confirmation.gapSeconds,
    );
    if (found.strength < strength.speaking) return [];
    const steering = this.planeWave(found);
    const known = this.confirmed;
    const powers = known.map((track) => steeredPower(crossSpectra, track.steering));
    const isAlone = known.every((track) => track === this.nearest(found));
    if (isAlone || v.sum(steeredPower(crossSpectra, steering)) > explained(v, powers)) {
      const talker = this.assign(time, found, steering);
      return talker === undefined ? [] : [{ talker, ...found }];
    }
    // Each is credited with the power that would go unexplained without them.
    const credits = powers.map((_, index) => explained(v, powers) - explained(v, powers.toSpliced(index, 1)));
    const least = Math.max(secondShare * found.strength, strength.speaking);
    const talkers = known
      .map(({ talker, direction }, index) => ({
        talker,
        ...direction,
        strength: (found.strength * credits[index]) / Math.max(...credits),
      }))
      .filter((talker) => talker.strength >= least)
      .sort((a, b) => b.strength - a.strength);
    if (talkers.length === 1 && this.nearest(found)?.talker === talkers[0].talker) this.assign(time, found, steering);
    return talkers;
  }

  /** Everyone so far, each where they spoke from most. */
  talkers(): LocatedTalker[] {
    return this.confirmed
      .map(({ talker, votes, direction }) => ({ talker, ...(votes.main ?? direction) }))
      .sort((a, b) => a.talker - b.talker);
  }

  reset(): void {
    this.tracks = [];
  }

  private get confirmed(): Required<Track>[] {
    return this.tracks.filter((track): track is Required<Track> => track.talker !== undefined);
  }

  private nearest(found: FoundDirection): Track | undefined {
    const distance = ({ direction }: Track) => distanceBetween(seenAs(direction), seenAs(found));
    const reach = ({ direction, trail }: Track) =>
      TRACK_SETTINGS.reach + Math.min(TRACK_SETTINGS.reach, distanceBetween(seenAs(direction), trail));
    const isPending = ({ talker }: Track) => Number(talker === undefined);
    return this.tracks
      .filter((track) => distance(track) < reach(track))
      .sort((a, b) => isPending(a) - isPending(b) || distance(a) - distance(b))[0];
  }

  /** Moves the nearest track to a direction, or starts one there. Gives its talker, if it has one by now. */
  private assign(time: number, found: FoundDirection, steering: Float32Array): number | undefined {
    const { strength, confirmation, travelSeconds, mostTalkers } = TRACK_SETTINGS;
    let track = this.nearest(found);
    if (track?.talker === undefined && found.strength < strength.founding) return undefined;
    if (!track) {
      track = { direction: found, steering, trail: seenAs(found), votes: new Votes(), count: 0, lastTime: time };
      this.tracks.push(track);
    }
    const step = translate(seenAs(found), track.trail, -1);
    track.trail = translate(track.trail, step, 1 - smoothingFactor(travelSeconds, Math.min(1, time - track.lastTime)));
    track.votes.add(found);
    Object.assign(track, { direction: found, steering, lastTime: time });
    if (++track.count < confirmation.count || track.talker !== undefined) return track.talker;
    // Past the limit, a newcomer takes the number of whoever has been silent longest.
    const { confirmed } = this;
    const oldest =
      confirmed.length < mostTalkers ? undefined : confirmed.reduce((a, b) => (a.lastTime < b.lastTime ? a : b));
    track.talker = oldest?.talker ?? confirmed.length;
    this.tracks = this.tracks.filter((other) => other !== oldest);
    return track.talker;
  }

  private planeWave(direction: FoundDirection): Float32Array {
    const { aperture } = this;
    const wave = new Float32Array(2 * aperture.width * aperture.microphones.length);
    for (const [row, delay] of arrivalDelays(aperture, direction).entries()) {
      writeDelay(wave, aperture, row, delay, 1, 0, aperture.width, aperture.firstBin);
    }
    return wave;
  }
}

/** aᴴQa in each bin. */
function steeredPower(crossSpectra: Matrix, wave: Float32Array): Vector {
  const steering = crossSpectra.with(crossSpectra.v.load(wave));
  return steering.adjointTimes(crossSpectra.adjointTimes(steering)).real();
}

/** The power of the bins, each in the direction that has most of it. */
function explained(v: Vectors, powers: readonly Vector[]): number {
  return powers.length > 0 ? v.sum(powers.reduce((a, b) => v.max(a, b))) : 0;
}
