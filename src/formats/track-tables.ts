import {
  CONFIDENCE_DECIMALS,
  HERTZ_DECIMALS,
  TIME_DECIMALS,
  type TrackLayout,
  type TrackNotes,
} from './track-layout.ts';

/** The first line of a table that holds many recordings' tracks. */
export const LONG_CSV_HEAD = 'file,time,f0,confidence,guess\n';

/** An unvoiced frame's cell is empty, so that no zero enters a mean. With a `file`, these are rows of a long table. */
export function csvLayout({ file }: TrackNotes): TrackLayout {
  const label = file === undefined ? undefined : new TextEncoder().encode(`${textCell(file)},`);
  return {
    head: label ? '' : LONG_CSV_HEAD.replace('file,', ''),
    frame(text, { time, f0, confidence, guess }) {
      if (label) text.append(label);
      text.fixed(time, TIME_DECIMALS).ascii(',');
      if (f0 > 0) text.fixed(f0, HERTZ_DECIMALS);
      text.ascii(',').fixed(confidence, CONFIDENCE_DECIMALS).ascii(',');
      if (guess > 0) text.fixed(guess, HERTZ_DECIMALS);
      text.ascii('\n');
    },
  };
}

/** A path that a spreadsheet would take for a formula gets "./" in front, which leaves it the same path. */
function textCell(path: string): string {
  const safe = /^[\s=+\-@]/.test(path) ? `./${path}` : path;
  return /^[\w./ -]*$/.test(safe) ? safe : `"${safe.replaceAll('"', '""')}"`;
}

/** Seconds and hertz. Unvoiced is 0 for Sonic Visualiser; mir_eval also takes the guess, made negative. */
export function twoColumnLayout(withGuesses: boolean): TrackLayout {
  return {
    head: '',
    frame(text, { time, f0, guess }) {
      text.fixed(time, TIME_DECIMALS).ascii('\t');
      text.fixed(withGuesses ? f0 || -guess : f0, HERTZ_DECIMALS).ascii('\n');
    },
  };
}
