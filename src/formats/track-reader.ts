import type { PitchContour } from '../pitch/track.ts';
import { parseJson } from './json.ts';
import { praatFrames } from './praat-reader.ts';
import { headingWords, numberIn, parseNumber, parseTable, type Row, takeUnits } from './table.ts';
import { TRACK_FORMAT_VERSION } from './track-json.ts';

/** A track from a file: seconds, and hertz with 0 for unvoiced and −1 where a reference is uncertain. */
export interface StoredTrack extends PitchContour {
  time: Float64Array;
  f0: Float32Array;
  /** The best pitch whatever the voicing, where the file has one; else `f0`. */
  guess: Float32Array;
}

/** A negative `f0` is an unvoiced frame's guess, as in mir_eval. */
interface StoredFrame {
  time: number;
  f0: number | null;
  guess?: number | null;
}

const TIME_HEADINGS = ['time', 'times', 't', 'seconds', 'timestamp'];
const F0_HEADINGS = ['f0', 'pitch', 'frequency', 'freq', 'hz'];
const OTHER_PITCH_UNIT = /^(khz|st|semitones?|cents?|mel|erb|bark|midi|log)$/;
const MILLISECONDS = /^(ms|msec|milliseconds?)$/;
const UNVOICED = /^(|nan?|null|none|#?n\/a|-|--undefined--)$/i;
/** Labelled references use this for frames that should not be scored. */
const UNCERTAIN = -1;
/** Outside these lies no voice, so the column is in another unit or is not a pitch. */
const [LOWEST_F0, HIGHEST_F0] = [10, 10_000];

/** Reads any track that Rahmonic writes with pitch in it, a Pitch saved by Praat, or a table of `time` and `f0`. */
export function parseTrack(text: string): StoredTrack {
  const frames = framesIn(text);
  frames.forEach(checkFrame);
  return {
    time: Float64Array.from(frames, ({ time }) => time),
    f0: Float32Array.from(frames, ({ f0 }) => (f0 === UNCERTAIN ? f0 : Math.max(0, f0 ?? 0))),
    guess: Float32Array.from(frames, ({ f0, guess }) => guess || (f0 === UNCERTAIN ? 0 : Math.abs(f0 ?? 0))),
  };
}

function framesIn(text: string): StoredFrame[] {
  if (text.startsWith('File type')) return praatFrames(text);
  if (!/^ *\[? *\{/m.test(text)) return tableFrames(text);
  return text.includes('"frames"')
    ? documentFrames(text)
    : ((text.match(/\S.*/g) ?? []).map(parseJson) as StoredFrame[]);
}

function documentFrames(text: string): StoredFrame[] {
  const { formatVersion, frames } = parseJson(text) as { formatVersion: number; frames: unknown };
  if (formatVersion > TRACK_FORMAT_VERSION) {
    throw new Error(
      `The track has format version ${formatVersion}, which is newer than this release; update Rahmonic.`,
    );
  }
  if (!Array.isArray(frames))
    throw new Error('Expected a track with "frames", as `rahmonic pitch --format json` writes.');
  return frames;
}

function tableFrames(text: string): StoredFrame[] {
  const rows = parseTable(text);
  const headingAt = rows.findIndex(
    ({ cells }) => columnOf(cells, TIME_HEADINGS) >= 0 && columnOf(cells, F0_HEADINGS) >= 0,
  );
  const body = headingAt >= 0 ? rows.slice(headingAt + 1) : bareRows(rows);
  const headings = rows[headingAt]?.cells ?? ['time', 'f0'];
  const [time, f0, guess] = [TIME_HEADINGS, F0_HEADINGS, ['guess']].map((names) => columnOf(headings, names));
  const units = headingAt >= 0 ? takeUnits(body) : [];
  const states = (column: number, unit: RegExp) =>
    headingWords(`${headings[column]} ${units[column]}`).some((word) => unit.test(word));
  if (states(f0, OTHER_PITCH_UNIT)) throw new Error(`The column "${headings[f0]}" is not in hertz; convert it.`);
  const perSecond = states(time, MILLISECONDS) ? 1000 : 1;
  return body.map((row) => ({
    time: numberIn(row, time) / perSecond,
    f0: UNVOICED.test(row.cells[f0] ?? '') ? 0 : numberIn(row, f0),
    guess: parseNumber(row.cells[guess]) || 0,
  }));
}

/** Two columns may do without headings. A title above them is passed over. */
function bareRows(rows: Row[]): Row[] {
  const firstAt = rows.findIndex(({ cells }) => cells.length > 1 && (cells[1] !== '' || parseNumber(cells[0]) >= 0));
  const body = rows.slice(firstAt);
  if (firstAt < 0 || !/\d/.test(body[0].cells.join()) || body.some(({ cells }) => cells.slice(2).some(Boolean))) {
    throw new Error('Expected a table with the headings time and f0, or two bare columns of seconds and hertz.');
  }
  return body;
}

/** The column with the earliest of these names. */
function columnOf(headings: string[], names: string[]): number {
  const found = headings.map((cell) => headingWords(cell)[0]);
  return found.indexOf(names.find((name) => found.includes(name)) ?? '');
}

function checkFrame(frame: StoredFrame, index: number, frames: StoredFrame[]): void {
  if (!Number.isFinite(frame?.time) || !(frame.f0 === null || Number.isFinite(frame.f0))) {
    throw new Error(`Frame ${index} needs a number for its time, and a number or null for its f0.`);
  }
  const { time, f0 } = frame;
  if (index > 0 && time <= frames[index - 1].time) {
    throw new Error(
      `Times must rise, but ${time} s follows ${frames[index - 1].time} s; give one recording's frames in order.`,
    );
  }
  if (f0 !== null && f0 > 0 && (f0 < LOWEST_F0 || f0 > HIGHEST_F0)) {
    throw new Error(
      `The f0 at ${time} s is ${f0}, which is no pitch in hertz; check the column and its decimal marks.`,
    );
  }
}
