import {
  COLUMN_DECIMALS,
  CONFIDENCE_DECIMALS,
  HERTZ_DECIMALS,
  TIME_DECIMALS,
  type TrackColumn,
  type TrackLayout,
  type TrackNotes,
} from './track-layout.ts';

/** A CSV's first line. A table that holds many recordings' tracks has `file,` in front. */
export function csvHead(columns: readonly TrackColumn[] = []): string {
  return `${['time,f0,confidence,guess', ...columns].join()}\n`;
}

/** An unvoiced frame's cell is empty, so that no zero enters a mean. With a `file`, these are rows of a long table. */
export function csvLayout({ file, columns = [] }: TrackNotes): TrackLayout {
  const label = file === undefined ? undefined : new TextEncoder().encode(`${textCell(file)},`);
  return {
    head: label ? '' : csvHead(columns),
    frame(text, frame) {
      const { time, f0, confidence, guess } = frame;
      if (label) text.append(label);
      text.fixed(time, TIME_DECIMALS).ascii(',');
      if (f0 > 0) text.fixed(f0, HERTZ_DECIMALS);
      text.ascii(',').fixed(confidence, CONFIDENCE_DECIMALS).ascii(',');
      if (guess > 0) text.fixed(guess, HERTZ_DECIMALS);
      for (const name of columns) {
        const value = frame[name] ?? NaN;
        text.ascii(',');
        if (!Number.isNaN(value)) text.fixed(value, COLUMN_DECIMALS[name]);
      }
      text.ascii('\n');
    },
  };
}

/**
 * A path that a spreadsheet would take for a formula gets "./" in front, which leaves it the same path. The bytes of a
 * name that is not UTF-8 are written as in a URL, so that no two names become one.
 */
export function textCell(name: string): string {
  const path = name.replace(
    /[\udc80-\udcff]/gu,
    (byte) => `%${byte.charCodeAt(0).toString(16).slice(2).toUpperCase()}`,
  );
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
