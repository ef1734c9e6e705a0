import { checkChoice } from '../dsp/choices.ts';
import { TextBuffer } from './text-buffer.ts';
import { jsonLayout, jsonLinesLayout } from './track-json.ts';
import { type LocatedFrame, TRACK_COLUMNS, type TrackLayout, type TrackNotes } from './track-layout.ts';
import { pitchTierLayout, praatPitchLayout, textGridLayout } from './track-praat.ts';
import { csvLayout, twoColumnLayout } from './track-tables.ts';

/** The kinds of track file, each with its usual extension. */
export const TRACK_FORMATS = {
  csv: { extension: '.csv', layout: csvLayout },
  json: { extension: '.json', layout: jsonLayout },
  jsonl: { extension: '.jsonl', layout: jsonLinesLayout },
  'two-column': { extension: '.txt', layout: () => twoColumnLayout(false) },
  'mir-eval': { extension: '.tsv', layout: () => twoColumnLayout(true) },
  pitch: { extension: '.Pitch', layout: praatPitchLayout },
  pitchtier: { extension: '.PitchTier', layout: pitchTierLayout },
  textgrid: { extension: '.TextGrid', layout: textGridLayout },
};

/** A kind of track file. `pitch`, `pitchtier` and `textgrid` are Praat's. */
export type TrackFormat = keyof typeof TRACK_FORMATS;

/** The format that a file's extension stands for, if any. */
export function trackFormatOf(path = ''): TrackFormat | undefined {
  const formats = Object.keys(TRACK_FORMATS) as TrackFormat[];
  return formats.find((format) => path.toLowerCase().endsWith(TRACK_FORMATS[format].extension.toLowerCase()));
}

/** Whether a format names its columns, and so can take more. */
export function takesColumns(format: TrackFormat): boolean {
  return ['csv', 'json', 'jsonl'].includes(format);
}

export function checkColumns(format: TrackFormat, columns: TrackNotes['columns'] = []): void {
  if (!Array.isArray(columns)) throw new TypeError("Expected columns as a list, such as ['semitones'].");
  for (const column of columns) checkChoice('a column', TRACK_COLUMNS, column);
  if (columns.length === 0 || takesColumns(format)) return;
  throw new RangeError(`The format ${format} has no place for ${columns.join(' or ')}; choose csv, json or jsonl.`);
}

/** Turns frames into a file's bytes as they come. The bytes are borrowed until the next frame. */
export class TrackWriter {
  private readonly text = new TextBuffer();
  private readonly layout: TrackLayout;

  constructor(format: TrackFormat, notes: TrackNotes = {}) {
    checkColumns(format, notes.columns);
    this.layout = TRACK_FORMATS[format].layout(notes);
    if (typeof this.layout.head === 'string') this.text.append(utf8(this.layout.head));
  }

  readonly add = (frame: LocatedFrame): void => this.layout.frame(this.text, frame);

  /** What can be written so far. Praat's files begin with totals, so they give nothing until the end. */
  take(): Uint8Array {
    return typeof this.layout.head === 'string' ? this.text.take() : new Uint8Array(0);
  }

  /** The rest of the file, given the time at which the audio ends. */
  finish(end: number): Uint8Array[] {
    const { head, tail } = this.layout;
    const rest = this.text.append(utf8(tail?.(end) ?? '')).take();
    return typeof head === 'string' ? [rest] : [utf8(head(end)), rest];
  }
}

function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
