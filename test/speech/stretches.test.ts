import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { sink } from '../../src/dsp/stage.ts';
import { pairEvents } from '../../src/pipeline/speech.ts';
import { VERDICT } from '../../src/speech/frame.ts';
import { StretchFinder } from '../../src/speech/stretches.ts';

/** A frame every 0.125 s, which floats hold exactly: # is speech. */
function stretchesOf(pattern, options) {
  const stretches = [];
  const finder = new StretchFinder(options, sink(pairEvents(({ start, end }) => stretches.push([start, end]))));
  for (const [index, mark] of [...pattern].entries()) {
    finder.push({ time: index / 8, verdict: { [VERDICT.speech]: mark === '#' ? 5 : -5 }, isSilent: false });
  }
  finder.flush();
  return stretches;
}

it('bridges short pauses, drops short speech, and pads the rest', () => {
  const options = { paddingSeconds: 0.125, minSpeechSeconds: 0.25, minPauseSeconds: 0.3 };
  expect(stretchesOf('###.##....#....###', options)).toEqual([
    [0, 0.75],
    [1.75, 2.25],
  ]);
});

it('gives stretches in order that never overlap', async () => {
  const seconds = fc.double({ min: 0, max: 1, noNaN: true });
  const check = (marks, paddingSeconds, minSpeechSeconds, minPauseSeconds) => {
    const times = stretchesOf(marks, { paddingSeconds, minSpeechSeconds, minPauseSeconds }).flat();
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  };
  const marks = fc.array(fc.constantFrom('#', '.', '.'), { minLength: 40 });
  await fc.assert(fc.property(marks, seconds, seconds, seconds, check), { seed: 1 });
});

it('refuses a negative length', () => {
  expect(() => stretchesOf('', { minPauseSeconds: -1 })).toThrow(/minPauseSeconds to be 0 or more/);
});
