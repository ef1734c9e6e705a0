import { powerToDb } from '../dsp/decibels.ts';
import { PITCH_HOP_SECONDS } from '../pitch/track.ts';
import { gatedLoudness, mean } from './meter.ts';
import type { LevellingSettings } from './settings.ts';

/** A short run of voice. Times are in pitch frames, and `end` is the first frame after it. */
interface Syllable {
  start: number;
  end: number;
  levelDb: number;
  semitones: number;
}

/** A stretch in which one talker speaks at one level. */
export interface Turn {
  start: number;
  end: number;
  lufs: number;
}

const framesIn = (seconds: number) => Math.round(seconds / PITCH_HOP_SECONDS);

/** Divides the latest speech into turns, wherever its syllables change lastingly in level or pitch. */
export class TurnFinder {
  private readonly settings: LevellingSettings;
  /** Each frame's K-weighted power, from `firstFrame` on. */
  private readonly powers: number[] = [];
  private firstFrame = 0;
  private readonly syllables: Syllable[] = [];
  /** The pitches of the syllable that is under way. */
  private pitches: number[] = [];
  private found: Turn[] = [];
  private isStale = false;

  constructor(settings: LevellingSettings) {
    this.settings = settings;
  }

  /** Takes the next frame, with a pitch of 0 where there is no voice. */
  add(power: number, f0: number): void {
    const { minSeconds, maxSeconds } = this.settings.syllables;
    const shortest = framesIn(minSeconds);
    this.powers.push(power);
    if (f0 > 0) this.pitches.push(12 * Math.log2(f0));
    const count = this.pitches.length;
    // A syllable counts while it is still under way, so that live the gain can follow at once.
    if (count >= shortest && (f0 === 0 || count % shortest === 0)) {
      if (count > shortest || f0 === 0) this.syllables.pop();
      this.addSyllable(this.powers.length - (f0 === 0 ? 1 : 0));
    }
    if (f0 === 0 || count >= framesIn(maxSeconds)) this.pitches = [];
  }

  /** Lets go of what ended before this frame. */
  forget(frame: number): void {
    while (this.syllables[0]?.end < frame) this.syllables.shift();
    const count = Math.min(frame, this.syllables[0]?.start ?? frame) - this.firstFrame;
    if (count <= 0) return;
    this.powers.splice(0, count);
    this.firstFrame += count;
  }

  /** In order. They stay as they are through a pause of any length. */
  turns(): Turn[] {
    if (!this.isStale) return this.found;
    this.isStale = false;
    const parts = partition(this.syllables, this.settings.turns);
    const turns = parts.map((syllables) => this.measure(syllables));
    const loudest = Math.max(...[...turns, ...this.found.slice(-1)].map(({ lufs }) => lufs));
    const talkers = turns.filter((turn, index) => {
      // Turning down is always safe, but not so a first gain.
      if (turn.lufs === loudest) return this.found.length > 0 || this.hasPhrase(parts[index]);
      return this.hasPhrase(parts[index]) && this.standsOut(turn);
    });
    // With only the background heard of late, the last talker's turn is half forgotten, and is not measured again.
    const recently = this.firstFrame + this.powers.length - framesIn(this.settings.memorySeconds / 2);
    if (talkers.some(({ end }) => end > recently)) this.found = talkers;
    return this.found;
  }

  private measure(syllables: Syllable[]): Turn {
    const [start, end] = [syllables[0].start, syllables[syllables.length - 1].end];
    return { start, end, lufs: gatedLoudness(this.powersBetween(start, end), PITCH_HOP_SECONDS) };
  }

  /** A ringing plate or a squeak has a pitch too, but is brief. */
  private hasPhrase(syllables: Syllable[]): boolean {
    const { minVoiceSeconds, pauseSeconds } = this.settings.turns;
    let voiced = 0;
    return syllables.some((syllable, index) => {
      if (index > 0 && syllable.start - syllables[index - 1].end >= framesIn(pauseSeconds)) voiced = 0;
      voiced += syllable.end - syllable.start;
      return voiced >= framesIn(minVoiceSeconds);
    });
  }

  /** The background's babble never pauses, so it lies near the floor. */
  private standsOut({ end, lufs }: Turn): boolean {
    const { minSnrDb, floorSeconds, floorQuantile } = this.settings.turns;
    const powers = Float64Array.from(this.powersBetween(end - framesIn(floorSeconds), end)).sort();
    return lufs - powerToDb(powers[Math.floor(floorQuantile * powers.length)]) >= minSnrDb;
  }

  private powersBetween(start: number, end: number): number[] {
    return this.powers.slice(Math.max(0, start - this.firstFrame), end - this.firstFrame);
  }

  private addSyllable(end: number): void {
    const start = end - this.pitches.length;
    this.syllables.push({
      start: this.firstFrame + start,
      end: this.firstFrame + end,
      levelDb: powerToDb(mean(this.powers, start, end) + Number.MIN_VALUE),
      semitones: mean(this.pitches),
    });
    this.isStale = true;
  }
}

/**
 * The division with the least sum of squared deviations from each part's mean, plus a cost for each change: optimal
 * partitioning (Jackson et al. 2005). A syllable weighs as much as it is long, since a short one is mostly flanks.
 */
function partition(syllables: Syllable[], settings: LevellingSettings['turns']): Syllable[][] {
  const { levelSpreadDb, pitchSpreadSemitones, changeCost, changeCostAfterPause, pauseSeconds, syllableSeconds } =
    settings;
  const [pause, usualLength] = [framesIn(pauseSeconds), framesIn(syllableSeconds)];
  const costs = [0];
  const starts = [0];
  for (let end = 1; end <= syllables.length; end++) {
    let [weights, levels, pitches, squares] = [0, 0, 0, 0];
    costs[end] = Infinity;
    for (let start = end - 1; start >= 0; start--) {
      const syllable = syllables[start];
      const weight = (syllable.end - syllable.start) / usualLength;
      const level = syllable.levelDb / levelSpreadDb;
      const pitch = syllable.semitones / pitchSpreadSemitones;
      weights += weight;
      levels += weight * level;
      pitches += weight * pitch;
      squares += weight * (level * level + pitch * pitch);
      const change =
        start === 0 ? 0 : syllable.start - syllables[start - 1].end >= pause ? changeCostAfterPause : changeCost;
      const cost = costs[start] + change + squares - (levels * levels + pitches * pitches) / weights;
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      starts[end] = start;
    }
  }
  const parts: Syllable[][] = [];
  for (let end = syllables.length; end > 0; end = starts[end]) parts.unshift(syllables.slice(starts[end], end));
  return parts;
}
