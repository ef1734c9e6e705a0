import type { PitchFrame } from '../pitch/track.ts';
import type { TextBuffer } from './text-buffer.ts';

/** `semitones` are counted from 100 Hz, and `intensity` is in decibels, as in Praat. `talker` is whose pitch it is. */
export const TRACK_COLUMNS = ['semitones', 'intensity', 'talker'] as const;
/** A column that a track's file may have besides the usual ones. */
export type TrackColumn = (typeof TRACK_COLUMNS)[number];

/** What a track's file may say about it besides its frames. */
export interface TrackNotes {
  /** The recording's name. In a CSV it becomes a first column, for tables of many recordings. */
  file?: string;
  /** How the track was made; the JSON form keeps it. */
  settings?: object;
  /** Further columns, for the formats that name theirs. */
  columns?: readonly TrackColumn[];
  /** The time at which the track begins, if it is of a stretch of the recording. */
  start?: number;
}

/** A frame, with whatever else is known of that time. NaN stands for no value. */
export interface LocatedFrame extends PitchFrame {
  azimuthDeg?: number;
  semitones?: number;
  intensity?: number;
  /** Each candidate's normalised autocorrelation in the recording. */
  autocorrelations?: number[];
}

/** How one kind of file sets out a track. An instance serves one track. */
export interface TrackLayout {
  /** Comes before the frames. If it is a function, it needs their totals, and the whole text waits for the end. */
  head: string | ((end: number) => string);
  frame(text: TextBuffer, frame: LocatedFrame): void;
  tail?(end: number): string;
}

export const TIME_DECIMALS = 2;
export const HERTZ_DECIMALS = 3;
export const COLUMN_DECIMALS: Record<TrackColumn, number> = { semitones: 2, intensity: 2, talker: 0 };
export const CONFIDENCE_DECIMALS = 3;
