import type { PitchContour } from '../pitch/track.ts';
import { parseJson } from './json.ts';
import { binaryPraatFrames, PRAAT_TEXT, praatFrames } from './praat-reader.ts';
import { headingWords, numberIn, parseNumber, type Row, tableRows, takeUnits } from './table.ts';
import { TRACK_FORMAT_VERSION } from './track-json.ts';

export { isPraatBinary } from './praat-reader.ts';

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

/** The headings must lie within this many rows. The rest are read one by one, and not kept. */
const LEADING_ROWS = 1000;
const NEEDS_HEADINGS = 'Expected a table with the headings time and f0, or two bare columns of seconds and hertz.';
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
  return gather(framesIn(text));
}

/** Reads a Pitch or a PitchTier that Praat saved as a binary file. */
export function parseBinaryTrack(bytes: Uint8Array): StoredTrack {
  return gather(binaryPraatFrames(bytes));
}

function gather(frames: Iterable<StoredFrame>): StoredTrack {
  const [times, pitches, guesses]: number[][] = [[], [], []];
  for (const frame of frames) {
    checkFrame(frame, times);
    const f0 = frame.f0 ?? 0;
    times.push(frame.time);
    pitches.push(f0 === UNCERTAIN ? f0 : Math.max(0, f0));
    guesses.push(frame.guess || (f0 === UNCERTAIN ? 0 : Math.abs(f0)));
  }
  return { time: new Float64Array(times), f0: new Float32Array(pitches), guess: new Float32Array(guesses) };
}

function framesIn(text: string): Iterable<StoredFrame> {
  if (PRAAT_TEXT.test(text)) return praatFrames(text);
  if (!/^ *(\[ *)?\{/m.test(text)) return tableFrames(text);
  if (text.includes('"frames"')) return documentFrames(text);
  return text.matchAll(/\S.*/g).map(([line]) => parseJson(line) as StoredFrame);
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

function* tableFrames(text: string): Generator<StoredFrame> {
  const rows = tableRows(text).take(LEADING_ROWS).toArray();
  const headingAt = rows.findIndex(
    ({ cells }) => columnOf(cells, TIME_HEADINGS) >= 0 && columnOf(cells, F0_HEADINGS) >= 0,
  );
  const body = headingAt >= 0 ? rows.slice(headingAt + 1) : fromFirstBareRow(rows);
  const headings = rows[headingAt]?.cells ?? ['time', 'f0'];
  const [time, f0, guess] = [TIME_HEADINGS, F0_HEADINGS, ['guess']].map((names) => columnOf(headings, names));
  const units = headingAt >= 0 ? takeUnits(body) : [];
  const states = (column: number, unit: RegExp) =>
    headingWords(`${headings[column]} ${units[column]}`).some((word) => unit.test(word));
  if (states(f0, OTHER_PITCH_UNIT)) throw new Error(`The column "${headings[f0]}" is not in hertz; convert it.`);
  const perSecond = states(time, MILLISECONDS) ? 1000 : 1;
  for (const row of tableRows(text).drop(rows.length - body.length)) {
    if (headingAt < 0 && row.cells.slice(2).some(Boolean)) throw new Error(NEEDS_HEADINGS);
    yield {
      time: numberIn(row, time) / perSecond,
      f0: UNVOICED.test(row.cells[f0] ?? '') ? 0 : numberIn(row, f0),
      guess: parseNumber(row.cells[guess]) || 0,
    };
  }
}

/** Two columns may do without headings. A title above them is passed over. */
function fromFirstBareRow(rows: Row[]): Row[] {
  const firstAt = rows.findIndex(({ cells }) => cells.length > 1 && (cells[1] !== '' || parseNumber(cells[0]) >= 0));
  if (firstAt < 0 || !/\d/.test(rows[firstAt].cells.join())) throw new Error(NEEDS_HEADINGS);
  return rows.slice(firstAt);
}

/** The column with the earliest of these names. */
function columnOf(headings: string[], names: string[]): number {
  const found = headings.map((cell) => headingWords(cell)[0]);
  return found.indexOf(names.find((name) => found.includes(name)) ?? '');
}

function checkFrame(frame: StoredFrame, earlierTimes: number[]): void {
  if (!Number.isFinite(frame?.time) || !(frame.f0 === null || Number.isFinite(frame.f0))) {
    throw new Error(`Frame ${earlierTimes.length} needs a number for its time, and a number or null for its f0.`);
  }
  const { time, f0 } = frame;
  const last = earlierTimes.at(-1) ?? -Infinity;
  if (time <= last) {
    throw new Error(`Times must rise, but ${time} s follows ${last} s; give one recording's frames in order.`);
  }
  if (f0 !== null && f0 > 0 && (f0 < LOWEST_F0 || f0 > HIGHEST_F0)) {
    throw new Error(
      `The f0 at ${time} s is ${f0}, which is no pitch in hertz; check the column and its decimal marks.`,
    );
  }
}
