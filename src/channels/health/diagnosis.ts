import { smoothingFactor } from '../../dsp/stage.ts';
import { Latch } from './latch.ts';
import type { CellMeter } from './meter.ts';
import { Middle } from './middle.ts';

/** What can be wrong with a channel. */
export type ChannelFault = 'dead' | 'hissing' | 'copied' | 'far-off' | 'clipped' | 'inverted';

/** The channels are judged this often. */
export const CELL_SECONDS = 0.01;

/** Cells that it takes to be sure of a sudden fault, and of a recovery. */
const QUICK_CELLS = 3;
const RECOVERY_CELLS = 50;
/** With two channels there is no majority, and hiss must outlast any fricative spoken into one of them. */
const PAIR_CELLS = 30;

const DEAD_DB = 40;
const PEAK_DECAY_DB = 20 * CELL_SECONDS;

const HISS = {
  roughness: 1.3,
  /** Treble over the other channels': more than unequal gains explain, or less if their sound is far duller. */
  excessDb: 15,
  dullExcessDb: 9,
  dullerDb: 5,
  recoveredExcessDb: 7,
  /** A channel near the talker has shown its lead in voiced speech. Hiss must beat that lead by this margin. */
  leadMarginDb: 6,
  leadDecayDb: 1 * CELL_SECONDS,
};

const ENVELOPE = {
  smoothing: smoothingFactor(0.04, CELL_SECONDS),
  memoryCells: 2 / CELL_SECONDS,
  settlingCells: 0.5 / CELL_SECONDS,
  /** A channel is deaf to the talker if the others swing by this deviation, and it by less than a share of theirs. */
  swingDb: 5,
  deafShare: 0.25,
  recoveredShare: 0.5,
  farDb: 20,
  recoveredFarDb: 15,
};

const CLIPPING = { smoothing: smoothingFactor(1, CELL_SECONDS), share: 0.02, recoveredShare: 0.002 };

/** The running mean and variance of a level. */
class Envelope {
  levelDb = 0;
  meanDb = 0;
  variance = 0;
  cellCount = 0;

  update(levelDb: number): void {
    this.levelDb = this.cellCount === 0 ? levelDb : levelDb + ENVELOPE.smoothing * (this.levelDb - levelDb);
    const rate = 1 / Math.min(++this.cellCount, ENVELOPE.memoryCells);
    const deviation = this.levelDb - this.meanDb;
    this.meanDb += rate * deviation;
    this.variance = (1 - rate) * (this.variance + rate * deviation ** 2);
  }
}

class History {
  readonly dead = new Latch();
  readonly hissing = new Latch();
  readonly copied = new Latch();
  readonly deaf = new Latch();
  readonly faint = new Latch();
  readonly clipped = new Latch();
  /** This channel's level and its peers', over the cells in which it was alive. */
  readonly own = new Envelope();
  readonly peers = new Envelope();
  peakDb = Number.NEGATIVE_INFINITY;
  leadDb = 0;
  clippedShare = 0;

  get fault(): ChannelFault | undefined {
    if (this.dead.isOn) return 'dead';
    if (this.hissing.isOn) return 'hissing';
    if (this.copied.isOn) return 'copied';
    if (this.deaf.isOn) return this.own.meanDb > this.peers.meanDb ? 'hissing' : 'far-off';
    if (this.faint.isOn) return 'far-off';
    return this.clipped.isOn ? 'clipped' : undefined;
  }
}

/** Judges each channel against the middle of the others, so that nothing depends on the level or on the sound. */
export class Diagnosis {
  private readonly meter: CellMeter;
  private histories: History[] = [];
  private readonly isAlive: Uint8Array;
  private readonly level: Middle;
  private readonly treble: Middle;

  constructor(meter: CellMeter) {
    this.meter = meter;
    const channelCount = meter.levelDb.length;
    this.isAlive = new Uint8Array(channelCount);
    this.level = new Middle(channelCount);
    this.treble = new Middle(channelCount);
    this.reset();
  }

  faultOf(channel: number): ChannelFault | undefined {
    return this.histories[channel].fault;
  }

  /** Takes in the meter's last cell. Returns false if all channels were silent, which says nothing about any. */
  update(): boolean {
    const { meter, isAlive, histories } = this;
    for (let channel = 0; channel < isAlive.length; channel++) {
      isAlive[channel] = Number(Number.isFinite(meter.levelDb[channel]));
    }
    if (this.level.gather(meter.levelDb, isAlive).count === 0) return false;
    for (let channel = 0; channel < isAlive.length; channel++) this.judgeLife(channel);
    if (isAlive.includes(0)) this.level.gather(meter.levelDb, isAlive);
    this.treble.gather(meter.trebleDb, isAlive);
    for (let channel = 0; channel < isAlive.length; channel++) {
      if (!isAlive[channel]) continue;
      histories[channel].copied.update(meter.original[channel] >= 0, QUICK_CELLS);
      this.judgeEnvelope(channel);
      this.judgeHiss(channel);
      this.judgeClipping(channel);
    }
    return true;
  }

  reset(): void {
    this.histories = Array.from(this.isAlive, () => new History());
  }

  private judgeLife(channel: number): void {
    const history = this.histories[channel];
    const levelDb = this.meter.levelDb[channel];
    history.peakDb = Math.max(levelDb, history.peakDb - PEAK_DECAY_DB);
    // Where half the channels are loud, they may be the faulty half, so the quiet ones get the benefit of their past.
    const isDead = levelDb < this.level.lower - DEAD_DB || history.peakDb < this.level.upper - DEAD_DB;
    history.dead.update(isDead, QUICK_CELLS);
    if (isDead) this.isAlive[channel] = 0;
  }

  private judgeHiss(channel: number): void {
    const history = this.histories[channel];
    const roughness = this.meter.roughness[channel];
    const excessDb = this.meter.trebleDb[channel] - this.treble.lower;
    const isRough = roughness > HISS.roughness;
    if (history.hissing.isOn) {
      history.hissing.update(isRough && excessDb > HISS.recoveredExcessDb, RECOVERY_CELLS);
      return;
    }
    const leadDb = isRough ? 0 : this.meter.levelDb[channel] - this.level.lower;
    history.leadDb = Math.max(
      Math.min(leadDb, history.own.levelDb - history.peers.levelDb),
      history.leadDb - HISS.leadDecayDb,
    );
    const areOthersDull = excessDb - (this.meter.levelDb[channel] - this.level.lower) > HISS.dullerDb;
    const limitDb = Math.max(areOthersDull ? HISS.dullExcessDb : HISS.excessDb, history.leadDb + HISS.leadMarginDb);
    history.hissing.update(isRough && excessDb > limitDb, this.level.count > 2 ? QUICK_CELLS : PAIR_CELLS);
  }

  /** Finds the channels that do not rise and fall with the talker, and those that hear all of it far too faintly. */
  private judgeEnvelope(channel: number): void {
    const { own, peers, deaf, faint } = this.histories[channel];
    const { lower, upper, count } = this.level;
    const levelDb = this.meter.levelDb[channel];
    own.update(levelDb);
    peers.update(count === 2 ? lower + upper - levelDb : lower);
    if (own.cellCount < ENVELOPE.settlingCells) return;

    const swingDb = Math.sqrt(peers.variance);
    const excessDb = own.meanDb - peers.meanDb;
    const share = deaf.isOn ? ENVELOPE.recoveredShare : ENVELOPE.deafShare;
    const isFlat = Math.sqrt(own.variance) < share * swingDb;
    // The far side of a pair may hear little but its room, and is no worse for that.
    const isSuspect = count > 2 || excessDb > swingDb;
    deaf.update(isFlat && (deaf.isOn || (isSuspect && swingDb > ENVELOPE.swingDb)), QUICK_CELLS);
    faint.update(count > 2 && -excessDb > (faint.isOn ? ENVELOPE.recoveredFarDb : ENVELOPE.farDb), QUICK_CELLS);
  }

  private judgeClipping(channel: number): void {
    const history = this.histories[channel];
    history.clippedShare += (1 - CLIPPING.smoothing) * (this.meter.clippedShare[channel] - history.clippedShare);
    history.clipped.update(history.clippedShare > (history.clipped.isOn ? CLIPPING.recoveredShare : CLIPPING.share), 1);
  }
}
