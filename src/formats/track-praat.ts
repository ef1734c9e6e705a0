import { CANDIDATE_COUNT, PITCH_HOP_SECONDS } from '../pitch/track.ts';
import type { TextBuffer } from './text-buffer.ts';
import { CONFIDENCE_DECIMALS, HERTZ_DECIMALS, TIME_DECIMALS, type TrackLayout } from './track-layout.ts';

const USUAL_CEILING = 600;

/** Praat's short text form. It refuses an object of no duration. */
function head(objectClass: string, duration: number, fields: (string | number)[]): string {
  const lines = ['File type = "ooTextFile"', `Object class = "${objectClass}"`, '', 0, end(duration), ...fields];
  return `${lines.join('\n')}\n`;
}

function end(duration: number): number {
  return duration || PITCH_HOP_SECONDS;
}

/** A Pitch object. Each frame lists the choice first, then the alternatives that a user can click in Praat's editor. */
export function praatPitchLayout(): TrackLayout {
  let frameCount = 0;
  let highest = 0;
  const candidate = (text: TextBuffer, hertz: number, strength: number) => {
    highest = Math.max(highest, hertz);
    text.fixed(hertz, HERTZ_DECIMALS).ascii('\n').fixed(strength, CONFIDENCE_DECIMALS).ascii('\n');
  };
  return {
    head(duration) {
      // Praat takes a frequency that reaches the ceiling for unvoiced.
      const ceiling = Math.max(USUAL_CEILING, Math.ceil(highest) + 1);
      return head('Pitch 1', duration, [frameCount || 1, PITCH_HOP_SECONDS, 0, ceiling, CANDIDATE_COUNT + 1]);
    },
    frame(text, { f0, confidence, candidates, strengths }) {
      frameCount++;
      let count = 0;
      while (count < CANDIDATE_COUNT && candidates[count] > 0) count++;
      text.ascii(count > 0 ? `1\n${count + 1}\n` : '0\n1\n');
      if (f0 === 0) candidate(text, 0, 1 - confidence);
      for (let rank = 0; rank < count; rank++) candidate(text, candidates[rank], strengths[rank]);
      if (f0 > 0) candidate(text, 0, 1 - confidence);
    },
    tail: () => (frameCount === 0 ? '0\n1\n0\n0\n' : ''),
  };
}

/** A PitchTier, with a point at each voiced frame. */
export function pitchTierLayout(): TrackLayout {
  let pointCount = 0;
  return {
    head: (duration) => head('PitchTier', duration, [pointCount]),
    frame(text, { time, f0 }) {
      if (f0 === 0) return;
      pointCount++;
      text.fixed(time, TIME_DECIMALS).ascii('\n').fixed(f0, HERTZ_DECIMALS).ascii('\n');
    },
  };
}

/** A TextGrid whose one tier labels intervals V and U, as Praat's own "To TextGrid (vuv)" does. */
export function textGridLayout(): TrackLayout {
  let intervalCount = 1;
  let start = 0;
  let voiced = false;
  const interval = (until: number) => `${start}\n${until}\n"${voiced ? 'V' : 'U'}"\n`;
  return {
    head: (duration) =>
      head('TextGrid', duration, ['<exists>', 1, '"IntervalTier"', '"voicing"', 0, end(duration), intervalCount]),
    frame(text, { time, f0 }) {
      if (f0 > 0 === voiced) return;
      if (time > 0) {
        const boundary = Number((time - PITCH_HOP_SECONDS / 2).toFixed(TIME_DECIMALS + 1));
        text.ascii(interval(boundary));
        intervalCount++;
        start = boundary;
      }
      voiced = !voiced;
    },
    tail: (duration) => interval(end(duration)),
  };
}
