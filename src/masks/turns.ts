/** A stretch in which a talker speaks. */
export interface Stretch {
  start: number;
  end: number;
}

/** A stretch with its talker's name. */
export interface Turn extends Stretch {
  name: string;
}

export const TURN_SETTINGS = {
  /** A frame is speech where the voice stands out in this share of the speech band. */
  leastPresence: 0.04,
  /** A turn goes on through a pause this short, as diarization is usually scored. */
  pauseSeconds: 0.4,
  /** A turn holds at least a syllable. */
  leastSeconds: 0.15,
};

/** Gathers one talker's turns from their presence in each frame. */
export class TurnLog {
  private readonly stretches: Stretch[] = [];

  /** The frames come in order of time. */
  add(presence: number, start: number, end: number): void {
    if (presence < TURN_SETTINGS.leastPresence) return;
    const last = this.stretches.at(-1);
    if (last && start - last.end < TURN_SETTINGS.pauseSeconds) last.end = end;
    else this.stretches.push({ start, end });
  }

  /** The turns in a recording of so many seconds, to the millisecond. */
  turns(seconds: number): Stretch[] {
    const inside = (time: number) => Math.floor(1000 * Math.max(0, Math.min(seconds, time))) / 1000;
    return this.stretches
      .map(({ start, end }) => ({ start: inside(start), end: inside(end) }))
      .filter(({ start, end }) => end - start >= TURN_SETTINGS.leastSeconds);
  }
}
