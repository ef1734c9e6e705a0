// What a page hands to its viewer, as JSON. Times count from the first sample shown.
import type { Interval, Tier } from '../../../src/voice/intervals.ts';

export type { Interval, Tier };
export type Stretch = Pick<Interval, 'start' | 'end'>;

export interface ViewerData {
  /** Added to every time that is shown: where the sound starts in its file. */
  startSeconds: number;
  duration: number;
  /** The first sound's greatest magnitude, in per cent, in each of some equal parts. */
  peaks: number[];
  /** The spectrograms' axis, which is logarithmic. */
  lowestHz: number;
  highestHz: number;
  sounds: ViewerSound[];
  /** The true pitch. */
  reference?: Track;
  tiers: Tier[];
  /** The least certain first. */
  doubts: Stretch[];
}

export interface ViewerSound {
  name: string;
  colour: string;
  url: string;
  /** The whole spectrogram, coarsely, if it has many tiles. */
  overview?: Picture;
  /** The same in full detail. */
  tiles: Picture[];
  track: Track;
}

export interface Picture extends Stretch {
  url: string;
}

/** As a pitch track's columns, which may be empty. */
export interface Track {
  time: number[];
  f0: number[];
  confidence?: number[];
}

/** A wider view shows the overview. */
export const MAX_TILES_IN_VIEW = 12;

/** Frames further apart in time or pitch than these are not joined by a line. The enhancer's frames are. */
export const MAX_JOINED_SECONDS = 0.035;
const MAX_JOINED_OCTAVES = 0.3;

export function isJoined({ time, f0 }: { time: ArrayLike<number>; f0: ArrayLike<number> }, frame: number): boolean {
  return (
    time[frame] - time[frame - 1] < MAX_JOINED_SECONDS &&
    Math.abs(Math.log2(f0[frame] / f0[frame - 1])) < MAX_JOINED_OCTAVES
  );
}

/** How likely a frame is wrong. A confidence is that of a voice, so an unvoiced frame should have none. */
export function doubtAt({ f0, confidence }: Track, frame: number): number {
  return confidence ? (f0[frame] > 0 ? 1 - confidence[frame] : confidence[frame]) : 0;
}
