import type { Turn } from '../metrics/diarization.ts';
import { parseNumber } from './table.ts';

/** NIST's other kinds of line, which say nothing of who speaks when. */
const OTHER_TYPES = /^(SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P|SPKR-INFO)$/i;
const EXAMPLE = 'SPEAKER meeting 1 0.50 2.25 <NA> <NA> Ada <NA> <NA>';
/** The two fields after a name: the confidence and the look-ahead. */
const UNUSED = /^(<NA>|[\d.,]+)$/i;

/** Writes turns as NIST's RTTM, in order of time. A field cannot hold a space, so those in names become `_`. */
export function formatRttm(turns: readonly Turn[], recording = 'recording'): string {
  const field = (name: string) => name.trim().replace(/\s+/g, '_') || '_';
  const line = ({ name, start, end }: Turn) => {
    const [from, to] = [start, end].map((time) => Math.round(1000 * time));
    const times = [from, to - from].map((milliseconds) => (milliseconds / 1000).toFixed(3)).join(' ');
    return `SPEAKER ${field(recording)} 1 ${times} <NA> <NA> ${field(name)} <NA> <NA>\n`;
  };
  return turns
    .toSorted((a, b) => a.start - b.start)
    .map(line)
    .join('');
}

/** Reads the turns of one recording from RTTM, in order of time. An empty text has none. */
export function parseRttm(text: string): Turn[] {
  const recordings = new Set<string>();
  const turns = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const [type, recording, ...fields] = line.trim().split(/\s+/);
    if (type === '' || /^(;|#)/.test(type) || OTHER_TYPES.test(type)) return [];
    recordings.add(recording);
    const turn = type.toUpperCase() === 'SPEAKER' && parseTurn(fields);
    if (turn) return turn.end > turn.start ? [turn] : [];
    throw new Error(`Line ${index + 1} is not a turn; give its start, its length and a name, as in "${EXAMPLE}".`);
  });
  if (recordings.size > 1) {
    const [first, second] = recordings;
    throw new Error(`It holds turns of ${recordings.size} recordings ("${first}", "${second}"); keep those of one.`);
  }
  return turns.sort((a, b) => a.start - b.start);
}

/** People who rename a talker by hand put spaces into the name. */
function parseTurn([_channel, onset, length, _spelling, _subtype, ...rest]: string[]): Turn | undefined {
  const [start, seconds] = [parseNumber(onset), parseNumber(length)];
  const unused = rest.slice(1).slice(-2);
  const words = rest.slice(0, rest.length - unused.length + unused.findLastIndex((word) => !UNUSED.test(word)) + 1);
  const name = words.join(' ');
  const end = Math.round(1e6 * (start + seconds)) / 1e6;
  if (!(start >= 0 && seconds >= 0 && Number.isFinite(end)) || /^(<NA>)?$/i.test(name)) return undefined;
  return { name, start, end };
}
