import { dbToPower } from '../dsp/decibels.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { Activity } from './activity.ts';
import type { ChannelFault } from './findings.ts';
import { Latch } from './latch.ts';
import type { CellMeter } from './meter.ts';
import { type Rivals, Role } from './role.ts';
import { CELL_SECONDS, type ChannelCheckSettings, cellsIn } from './settings.ts';

const CLIPPING_SMOOTHING = smoothingFactor(1, CELL_SECONDS);

/** All that is known of one channel. */
export class Channel {
  readonly activity: Activity;
  readonly role: Role;
  isConstant = false;
  constantCells = 0;
  /** Cells since it was last active, and those of them in which others had distinct speech or were far louder. */
  steadyCells = 0;
  deafCells = 0;
  faintCells = 0;
  /** Set while it hears nothing of what the others hear, by whether it is quieter or louder than they are. */
  deafness?: 'dead' | 'hissing';
  readonly hissing = new Latch();
  readonly copied = new Latch();
  clippedShare = 0;
  isClipped = false;
  /** Its mean level over the middle channel's. */
  excessDb = 0;
  fault?: ChannelFault;
  /** Whether the fault leaves it out. That is so only where it holds no speech that the others lack. */
  isOut = false;
  /** For how many cells `isOut` should have been what it now is. */
  overdueCells = 0;

  constructor(settings: ChannelCheckSettings, meter: CellMeter) {
    this.activity = new Activity(settings, meter.binCounts);
    this.role = new Role(settings);
  }

  /** Whether its sound counts as evidence about the others. */
  get isWitness(): boolean {
    return !this.isConstant && !this.isOut;
  }
}

const isSpare = ({ isWitness, isClipped, role }: Channel) => isWitness && !isClipped && role.isInArray;

/** The two highest of some values, so that each can be compared with the highest of the rest. */
class Highest {
  private first = 0;
  private second = 0;

  clear(): void {
    this.first = this.second = Number.NEGATIVE_INFINITY;
  }

  add(value: number): void {
    this.second = Math.max(this.second, Math.min(value, this.first));
    this.first = Math.max(this.first, value);
  }

  besides(value: number): number {
    return value === this.first ? this.second : this.first;
  }
}

/**
 * Finds each channel's fault. A channel is never faulty for being quiet, or different, once it has a talker of its
 * own; and one that is left out comes back in the first cell in which it holds a sound that the others lack.
 */
export class Diagnosis {
  channels: Channel[] = [];
  /** Several channels have heard the same, and none has a talker of its own. */
  isArray = false;
  private readonly settings: ChannelCheckSettings;
  private readonly meter: CellMeter;
  private readonly levels = new Highest();
  private readonly rises = new Highest();
  private readonly rivals: Rivals = { levelDb: 0, riseDb: 0 };
  private readonly sorted: Float64Array;
  /** Of the channels that are not constant: their count, and the lower medians of their levels. */
  private soundingCount = 0;
  private medianDb = 0;
  private medianTrebleDb = 0;
  /** Of the witnesses: how many have distinct speech, and the highest level that could be a held vowel's. */
  private speakingCount = 0;
  private vowelDb = 0;

  constructor(settings: ChannelCheckSettings, meter: CellMeter) {
    this.settings = settings;
    this.meter = meter;
    this.sorted = new Float64Array(meter.power.length);
    this.reset();
  }

  /** Takes in the meter's last cell. Returns false if all channels were constant, which says nothing about any. */
  update(): boolean {
    const { channels, meter } = this;
    this.soundingCount = 0;
    for (const [index, channel] of channels.entries()) {
      channel.isConstant = meter.power[index] === 0;
      if (channel.isConstant) continue;
      channel.activity.update(meter.bands[index]);
      this.soundingCount++;
    }
    this.compare();
    for (const channel of channels) this.updateRole(channel);
    if (this.soundingCount === 0) return false;
    this.isArray = this.countArray() >= 2;
    for (const [index, channel] of channels.entries()) {
      channel.constantCells = channel.isConstant ? channel.constantCells + 1 : 0;
      if (channel.isConstant) channel.activity.skip();
      else {
        this.judgeHiss(channel);
        this.judgeDeafness(channel);
        this.judgeCopy(channel, index);
        this.judgeLevel(channel, index);
      }
      this.conclude(channel);
    }
    return true;
  }

  reset(): void {
    this.channels = Array.from(this.sorted, () => new Channel(this.settings, this.meter));
    this.isArray = false;
  }

  private compare(): void {
    this.medianDb = this.median('levelDb');
    this.medianTrebleDb = this.median('trebleDb');
    this.levels.clear();
    this.rises.clear();
    this.speakingCount = 0;
    this.vowelDb = Number.NEGATIVE_INFINITY;
    for (const { isWitness, activity } of this.channels) {
      if (!isWitness) continue;
      if (activity.isDull) this.vowelDb = Math.max(this.vowelDb, activity.levelDb);
      if (activity.isVoiced && activity.riseDb > this.settings.distinctDb) this.speakingCount++;
      if (!activity.isActive) continue;
      this.levels.add(activity.levelDb);
      this.rises.add(activity.riseDb);
    }
  }

  private median(measure: 'levelDb' | 'trebleDb'): number {
    for (const [index, { isConstant, activity }] of this.channels.entries()) {
      this.sorted[index] = isConstant ? Number.POSITIVE_INFINITY : activity[measure];
    }
    return this.sorted.sort()[Math.max(0, this.soundingCount - 1) >> 1];
  }

  private updateRole({ isConstant, activity, role }: Channel): void {
    this.rivals.levelDb = this.levels.besides(activity.levelDb);
    this.rivals.riseDb = this.rises.besides(activity.riseDb);
    role.update(isConstant ? undefined : activity, this.rivals);
  }

  private countArray(): number {
    let count = 0;
    for (const { role } of this.channels) {
      if (role.hasOwnTalker) return 0;
      if (role.isInArray) count++;
    }
    return count;
  }

  /** Loud white noise, which the others do not have. */
  private judgeHiss(channel: Channel): void {
    const { activity, role, hissing } = channel;
    const { hissDb, dullHissDb, dullerDb, hissUnderSpeechDb, suddenSeconds, hissSeconds, recoverySeconds } =
      this.settings;
    const excessDb = activity.trebleDb - this.medianTrebleDb;
    const hasMajority = this.isArray && this.soundingCount > 2;
    if (hissing.isOn) {
      const persists = activity.isRough && excessDb > dullHissDb / 2;
      const speaks = activity.isVoiced && (role.holdsOwnSound || !hasMajority || !persists);
      hissing.update(persists && !speaks, speaks ? 1 : cellsIn(recoverySeconds));
      return;
    }
    const areOthersDull = excessDb - (activity.levelDb - this.medianDb) > dullerDb;
    const isLoud =
      excessDb > (areOthersDull ? dullHissDb : hissDb) &&
      (hasMajority || activity.levelDb > role.speechDb - hissUnderSpeechDb);
    const seconds = hasMajority && excessDb > hissDb ? suddenSeconds : hissSeconds;
    hissing.update(activity.isRough && !activity.isVoiced && isLoud, cellsIn(seconds));
    if (hissing.isOn) activity.raiseFloor();
  }

  /** Steady while the others speak, or far under them. That is normal for a channel that has spoken apart from them. */
  private judgeDeafness(channel: Channel): void {
    const { activity, role } = channel;
    const { deafSeconds, deadDb, suddenSeconds } = this.settings;
    if (activity.isActive) {
      channel.steadyCells = channel.deafCells = channel.faintCells = 0;
      if (activity.isVoiced || channel.deafness === 'dead') channel.deafness = undefined;
      return;
    }
    channel.steadyCells++;
    if (channel.deafness || (role.hasSpoken && !role.isInArray)) return;
    // One loud channel of an array is more likely to be wrong than all the others.
    if (this.speakingCount >= (role.isInArray ? Math.max(2, this.soundingCount / 2) : 1)) channel.deafCells++;
    const isFaint = activity.levelDb < (role.isInArray ? this.medianDb : this.vowelDb) - deadDb;
    channel.faintCells = isFaint ? channel.faintCells + 1 : 0;
    if (channel.faintCells >= cellsIn(suddenSeconds)) channel.deafness = 'dead';
    else if (channel.deafCells >= cellsIn(deafSeconds)) {
      channel.deafness = activity.levelDb > this.levels.besides(Number.NaN) - this.settings.ownDb ? 'hissing' : 'dead';
    }
  }

  private judgeCopy({ copied, role }: Channel, index: number): void {
    const { original, power } = this.meter;
    const isCopy =
      original[index] >= 0 &&
      !role.hasOwnTalker &&
      power[index] < power[original[index]] * dbToPower(this.settings.louderCopyDb);
    copied.update(isCopy, isCopy ? cellsIn(this.settings.suddenSeconds) : 1);
  }

  private judgeLevel(channel: Channel, index: number): void {
    const { clippedShare, unclippedShare, farSeconds } = this.settings;
    channel.clippedShare += (1 - CLIPPING_SMOOTHING) * (this.meter.clippedShare[index] - channel.clippedShare);
    channel.isClipped = channel.clippedShare > (channel.isClipped ? unclippedShare : clippedShare);
    if (channel.deafness) return;
    channel.excessDb += (channel.activity.levelDb - this.medianDb - channel.excessDb) / cellsIn(farSeconds);
  }

  private conclude(channel: Channel): void {
    const { settings } = this;
    const wasDead = channel.fault === 'dead';
    const isFlat = channel.constantCells >= cellsIn(settings.suddenSeconds);
    channel.isOut = true;
    channel.overdueCells = 0;
    if (isFlat) {
      channel.fault = 'dead';
      channel.overdueCells = channel.constantCells;
    } else if (channel.hissing.isOn) {
      channel.fault = 'hissing';
      channel.overdueCells = channel.hissing.evidenceCells + 2;
    } else if (channel.deafness) {
      channel.fault = channel.deafness;
      channel.overdueCells = channel.steadyCells;
    } else if (channel.copied.isOn) {
      channel.fault = 'copied';
      channel.overdueCells = channel.copied.evidenceCells;
    } else {
      const isFar = this.soundingCount > 2 && !channel.role.hasOwnTalker && channel.excessDb < -settings.farDb;
      channel.fault = channel.isClipped ? 'clipped' : isFar ? 'far-off' : undefined;
      channel.isOut = channel.isClipped && channel.role.isInArray && this.channels.some(isSpare);
      if (wasDead) channel.overdueCells = cellsIn(settings.onsetSeconds);
    }
  }
}
