import manifest from '../../package.json' with { type: 'json' };
import type { TextBuffer } from './text-buffer.ts';
import {
  COLUMN_DECIMALS,
  CONFIDENCE_DECIMALS,
  HERTZ_DECIMALS,
  type LocatedFrame,
  TIME_DECIMALS,
  type TrackColumn,
  type TrackLayout,
  type TrackNotes,
} from './track-layout.ts';

/** Rises only when a field changes its meaning or goes. Every release reads all earlier versions. */
export const TRACK_FORMAT_VERSION = 1;

/** One document that says how the track was made. */
export function jsonLayout({ file, settings = {}, columns = [] }: TrackNotes): TrackLayout {
  const about = {
    format: 'rahmonic-pitch',
    formatVersion: TRACK_FORMAT_VERSION,
    version: manifest.version,
    file,
    settings,
  };
  let separator = '\n';
  return {
    head: `${JSON.stringify(about).slice(0, -1)},"frames":[`,
    frame(text, frame) {
      writeFrame(text.ascii(separator), frame, columns);
      separator = ',\n';
    },
    tail: () => '\n]}\n',
  };
}

/** One object a line, for a program that reads a stream without end. */
export function jsonLinesLayout({ columns = [] }: TrackNotes): TrackLayout {
  return { head: '', frame: (text, frame) => writeFrame(text, frame, columns).ascii('\n') };
}

function writeFrame(text: TextBuffer, frame: LocatedFrame, columns: readonly TrackColumn[]): TextBuffer {
  const { time, f0, confidence, guess, azimuthDeg } = frame;
  text.ascii('{"time":').fixed(time, TIME_DECIMALS);
  writeOrNull(text.ascii(',"f0":'), f0 || NaN, HERTZ_DECIMALS);
  text.ascii(',"confidence":').fixed(confidence, CONFIDENCE_DECIMALS);
  writeOrNull(text.ascii(',"guess":'), guess || NaN, HERTZ_DECIMALS);
  for (const name of columns) writeOrNull(text.ascii(`,"${name}":`), frame[name] ?? NaN, COLUMN_DECIMALS[name]);
  if (azimuthDeg !== undefined) writeOrNull(text.ascii(',"azimuthDeg":'), azimuthDeg, 1);
  return text.ascii('}');
}

function writeOrNull(text: TextBuffer, value: number, decimals: number): void {
  if (Number.isNaN(value)) text.ascii('null');
  else text.fixed(value, decimals);
}
