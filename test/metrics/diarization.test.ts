import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bestAssignment } from '../../src/metrics/assignment.ts';
import { diarizationErrors, overlapShare } from '../../src/metrics/diarization.ts';

const turns = (...rows) => rows.map(([name, start, end]) => ({ name, start, end }));
const truth = turns(['a', 0, 6], ['b', 4, 10]);

describe('diarizationErrors', () => {
  it('is 0 under other names, and where only the collar differs', () => {
    expect(diarizationErrors(turns(['y', 0.2, 6.2], ['x', 3.8, 10]), truth).diarizationErrorRate).toBeCloseTo(0, 9);
  });

  it('tells missed, false and confused speech apart', () => {
    expect(diarizationErrors(turns(['x', 0, 9], ['y', 9, 11]), truth, { collar: 0 })).toEqual({
      missedRate: 2 / 12,
      falseAlarmRate: 1 / 12,
      confusionRate: 3 / 12,
      diarizationErrorRate: 0.5,
    });
    expect(diarizationErrors([], truth).missedRate).toBe(1);
  });

  it('counts a talker once where their own turns overlap', () => {
    expect(diarizationErrors([...truth, ...turns(['a', 1, 3])], truth).falseAlarmRate).toBe(0);
    expect(overlapShare([...truth, ...turns(['a', 1, 3])])).toBe(0.2);
  });
});

it('bestAssignment finds what trying every pairing finds', async () => {
  const best = ([row, ...rest], taken = []) =>
    row
      ? Math.max(
          best(rest, taken),
          ...row.map((score, column) => (taken.includes(column) ? 0 : score + best(rest, [...taken, column]))),
        )
      : 0;
  const tables = fc
    .nat(5)
    .chain((width) => fc.array(fc.array(fc.nat(9), { minLength: width, maxLength: width }), { maxLength: 5 }));
  await fc.assert(
    fc.property(tables, (scores) => {
      const columns = bestAssignment(scores);
      const paired = columns.filter((column) => column >= 0);
      expect(new Set(paired).size).toBe(Math.min(scores.length, scores[0]?.length ?? 0));
      expect(columns.reduce((sum, column, row) => sum + (scores[row][column] ?? 0), 0)).toBe(best(scores));
    }),
    { seed: 1 },
  );
});
