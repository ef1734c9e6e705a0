import { centroid, distanceBetween, type Position, unitVector } from '../../arrays/index.ts';
import type { FoundDirection } from './scanner.ts';

/** Directions count as one when what the array can tell of their unit vectors differs by less: 12 degrees at best. */
const REACH = 0.2;
const MAX_SOURCES = 16;
/** A source overrules the pooled direction with this many times its support, from at least so many votes. */
const MAJORITY = { factor: 2, votes: 2 };

interface Source {
  /** Its strongest moment. */
  direction: FoundDirection;
  support: number;
  votes: number;
}

/**
 * Remembers where the sound came from moment by moment. Evidence that is pooled over a stream is best for one talker in
 * noise, but with a small array it points between talkers who take turns.
 */
export class Votes {
  private sources: Source[] = [];

  add(direction: FoundDirection): void {
    const support = direction.strength ** 2;
    const known = this.sources.find((source) => isNear(source.direction, direction));
    if (known) {
      known.support += support;
      known.votes++;
      if (direction.strength > known.direction.strength) known.direction = direction;
    } else {
      this.sources[Math.min(this.sources.length, MAX_SOURCES - 1)] = { direction, support, votes: 1 };
    }
    this.sources.sort((a, b) => b.support - a.support);
  }

  /** The direction with most support. */
  get main(): FoundDirection | undefined {
    return this.sources[0]?.direction;
  }

  /** The pooled direction, unless it is one from which little came at any moment. */
  confirm(pooled: FoundDirection): FoundDirection {
    const [main] = this.sources;
    const near = this.sources.filter(({ direction }) => isNear(direction, pooled));
    const support = near.reduce((sum, source) => sum + source.support, 0);
    const isSettled = main?.direction.ambiguity === pooled.ambiguity && main.votes >= MAJORITY.votes;
    return isSettled && main.support > MAJORITY.factor * support ? main.direction : pooled;
  }

  reset(): void {
    this.sources = [];
  }
}

function isNear(a: FoundDirection, b: FoundDirection): boolean {
  return distanceBetween(seenAs(a), seenAs(b)) < REACH;
}

/** The part of a direction's unit vector that the array can tell. */
export function seenAs(direction: FoundDirection): Position {
  return centroid([direction, direction.mirror ?? direction].map(unitVector));
}
