import type { PitchContour } from '../pitch/track.js';
import { numberIn, parseHeading, parseNumber, parseTable, type Row } from './table.js';

/** A stored track: seconds, and hertz with 0 for unvoiced. */
export interface StoredTrack extends PitchContour {
  time: Float64Array;
  f0: Float32Array;
  /** The best pitch whatever the voicing, where the file has one; else `f0`. */
  guess: Float32Array;
}

type Frame = { time: number; f0: number; guess: number };

const UNVOICED = /^(|nan?|null|none|#n\/a|--undefined--)$/i;
const PER_SECOND: Record<string, number> = { ms: 1000, msec: 1000, milliseconds: 1000 };

/** Reads a table with the columns `time` and `f0`, or two bare columns. */
export function parseTrack(text: string): StoredTrack {
  const frames = tableFrames(parseTable(text));
  const backwards = frames.findIndex((frame, index) => index > 0 && frame.time <= frames[index - 1].time);
  if (backwards >= 0) {
    const [before, after] = [frames[backwards - 1].time, frames[backwards].time];
    throw new Error(`Times must rise, but ${after} s follows ${before} s; give one recording's frames, in order.`);
  }
  return {
    time: Float64Array.from(frames, (frame) => frame.time),
    f0: Float32Array.from(frames, (frame) => Math.max(0, frame.f0)),
    guess: Float32Array.from(frames, (frame) => frame.guess || Math.abs(frame.f0)),
  };
}

function tableFrames(rows: Row[]): Frame[] {
  const start = rows.findIndex(({ cells }) => cells.some((cell) => parseHeading(cell).name === 'time'));
  const headings = start < 0 ? ['time', 'f0'].map(parseHeading) : rows[start].cells.map(parseHeading);
  const [time, f0, guess] = ['time', 'f0', 'guess'].map((name) => headings.findIndex((found) => found.name === name));
  if (f0 < 0) throw new Error('Expected a track with the columns time and f0.');
  const perSecond = PER_SECOND[headings[time].words.at(-1) ?? ''] ?? 1;
  return rows.slice(start + 1).map((row) => ({
    time: numberIn(row, time) / perSecond,
    f0: UNVOICED.test(row.cells[f0] ?? '') ? 0 : numberIn(row, f0),
    guess: parseNumber(row.cells[guess]),
  }));
}
