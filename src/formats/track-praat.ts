import { CANDIDATE_COUNT, PITCH_HOP_SECONDS } from '../pitch/track.ts';
import type { TextBuffer } from './text-buffer.ts';
import { HERTZ_DECIMALS, TIME_DECIMALS, type TrackLayout, type TrackNotes } from './track-layout.ts';

const USUAL_CEILING = 600;
/** Enough for a harmonics-to-noise ratio of 60 dB. */
const STRENGTH_DECIMALS = 6;

/** Praat's short text form. */
function head(objectClass: string, start: number, end: number, fields: (string | number)[]): string {
  const lines = [
    'File type = "ooTextFile"',
    `Object class = "${objectClass}"`,
    '',
    start,
    after(start, end),
    ...fields,
  ];
  return `${lines.join('\n')}\n`;
}

/** Praat refuses an object of no duration. */
function after(start: number, end: number): number {
  return end > start ? end : start + PITCH_HOP_SECONDS;
}

/**
 * A Pitch object. Each frame lists the choice first, then the alternatives that a user can click in Praat's editor.
 * Praat derives its harmonics-to-noise ratio from the strengths, so they are autocorrelations, or 0 where none is known.
 */
export function praatPitchLayout({ start = 0 }: TrackNotes): TrackLayout {
  let frameCount = 0;
  let highest = 0;
  const candidate = (text: TextBuffer, hertz: number, strength: number) => {
    highest = Math.max(highest, hertz);
    text.fixed(hertz, HERTZ_DECIMALS).ascii('\n').fixed(strength, STRENGTH_DECIMALS).ascii('\n');
  };
  return {
    head(end) {
      // Praat takes a frequency that reaches the ceiling for unvoiced.
      const ceiling = Math.max(USUAL_CEILING, Math.ceil(highest) + 1);
      return head('Pitch 1', start, end, [frameCount || 1, PITCH_HOP_SECONDS, start, ceiling, CANDIDATE_COUNT + 1]);
    },
    frame(text, { f0, candidates, autocorrelations }) {
      frameCount++;
      let count = 0;
      while (count < CANDIDATE_COUNT && candidates[count] > 0) count++;
      text.ascii(count > 0 ? `1\n${count + 1}\n` : '0\n1\n');
      if (f0 === 0) candidate(text, 0, 0);
      for (let rank = 0; rank < count; rank++) candidate(text, candidates[rank], autocorrelations?.[rank] ?? 0);
      if (f0 > 0) candidate(text, 0, 0);
    },
    tail: () => (frameCount === 0 ? '0\n1\n0\n0\n' : ''),
  };
}

/** A PitchTier, with a point at each voiced frame. */
export function pitchTierLayout({ start = 0 }: TrackNotes): TrackLayout {
  let pointCount = 0;
  return {
    head: (end) => head('PitchTier', start, end, [pointCount]),
    frame(text, { time, f0 }) {
      if (f0 === 0) return;
      pointCount++;
      text.fixed(time, TIME_DECIMALS).ascii('\n').fixed(f0, HERTZ_DECIMALS).ascii('\n');
    },
  };
}

/** A TextGrid whose one tier labels intervals V and U, as Praat's own "To TextGrid (vuv)" does. */
export function textGridLayout({ start = 0 }: TrackNotes): TrackLayout {
  let intervalCount = 1;
  let from = start;
  let voiced = false;
  const interval = (until: number) => `${from}\n${until}\n"${voiced ? 'V' : 'U'}"\n`;
  return {
    head: (end) =>
      head('TextGrid', start, end, [
        '<exists>',
        1,
        '"IntervalTier"',
        '"voicing"',
        start,
        after(start, end),
        intervalCount,
      ]),
    frame(text, { time, f0 }) {
      if (f0 > 0 === voiced) return;
      if (time > start + PITCH_HOP_SECONDS / 2) {
        const boundary = Number((time - PITCH_HOP_SECONDS / 2).toFixed(TIME_DECIMALS + 1));
        text.ascii(interval(boundary));
        intervalCount++;
        from = boundary;
      }
      voiced = !voiced;
    },
    tail: (end) => interval(after(start, end)),
  };
}
