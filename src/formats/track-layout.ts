import type { PitchFrame } from '../pitch/track.ts';
import type { TextBuffer } from './text-buffer.ts';

/** What a track's file may say about it besides its frames. */
export interface TrackNotes {
  /** The recording's name. In a CSV it becomes a first column, for tables of many recordings. */
  file?: string;
  /** How the track was made; the JSON form keeps it. */
  settings?: object;
}

/** A frame, with the talker's direction at that time where it is known. */
export interface LocatedFrame extends PitchFrame {
  azimuthDeg?: number;
}

/** How one kind of file sets out a track. An instance serves one track. */
export interface TrackLayout {
  /** Comes before the frames. If it is a function, it needs their totals, and the whole text waits for the end. */
  head: string | ((duration: number) => string);
  frame(text: TextBuffer, frame: LocatedFrame): void;
  tail?(duration: number): string;
}

export const TIME_DECIMALS = 2;
export const HERTZ_DECIMALS = 3;
export const CONFIDENCE_DECIMALS = 3;
