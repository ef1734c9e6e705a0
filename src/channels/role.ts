import type { Activity } from './activity.ts';
import { type ChannelCheckSettings, cellsIn } from './settings.ts';

/** Two who talk at once are often equally loud by chance, so a cell that is not shared outweighs several that are. */
const MISMATCH_WEIGHT = 4;
const ACTIVITY_DECAY = 0.99;

/** The most that any other channel in use holds in a cell, among those that are active. */
export interface Rivals {
  levelDb: number;
  riseDb: number;
}

/** What a channel has shown itself to be: nothing yet, a microphone of an array, or one with a talker of its own. */
export class Role {
  /** It has been active for longer than a click. */
  hasSpoken = false;
  /** It has held a syllable that no other channel held as well: a lavalier, or a side of a call. */
  hasOwnTalker = false;
  /** Whether the present cell's sound is the channel's own. */
  holdsOwnSound = false;
  /** The level of its loudest voiced sound. */
  speechDb = Number.NEGATIVE_INFINITY;
  private readonly settings: ChannelCheckSettings;
  private activeCells = 0;
  private sharedCells = 0;
  private ownRun = 0;

  constructor(settings: ChannelCheckSettings) {
    this.settings = settings;
  }

  /** It has heard what the others hear, and nothing else. */
  get isInArray(): boolean {
    return !this.hasOwnTalker && this.sharedCells >= cellsIn(this.settings.sharedSeconds);
  }

  /** Takes a cell, which has no activity if it is constant. */
  update(activity: Activity | undefined, rivals: Rivals): void {
    const { ownDb, sharedDb, spokenSeconds } = this.settings;
    if (!activity?.isActive) {
      this.activeCells *= ACTIVITY_DECAY;
      this.holdsOwnSound = false;
      this.endRun();
      return;
    }
    const leadDb = activity.levelDb - rivals.levelDb;
    const clearerDb = activity.riseDb - rivals.riseDb;
    this.holdsOwnSound = Math.max(leadDb, clearerDb) > ownDb;
    if (!activity.isVoiced) {
      this.endRun();
      return;
    }
    this.hasSpoken ||= ++this.activeCells >= cellsIn(spokenSeconds);
    this.speechDb = Math.max(this.speechDb, activity.levelDb);
    const isShared = Math.max(Math.abs(leadDb), Math.abs(clearerDb)) < sharedDb;
    if (isShared) this.sharedCells++;
    else if (activity.riseDb > this.settings.distinctDb)
      this.sharedCells = Math.max(0, this.sharedCells - MISMATCH_WEIGHT);
    if (this.holdsOwnSound && activity.riseDb > this.settings.activeDb + ownDb) this.ownRun++;
    else this.endRun();
  }

  private endRun(): void {
    const { least, most } = this.settings.syllableSeconds;
    if (this.ownRun >= cellsIn(least) && this.ownRun <= cellsIn(most)) this.hasOwnTalker = this.hasSpoken = true;
    this.ownRun = 0;
  }
}
