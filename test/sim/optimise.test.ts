import { describe, expect, it } from 'vitest';
import { pairsByDistance } from '../../arrays/geometry.ts';
import { aperture } from '../../arrays/index.ts';
import { optimiseLayout } from '../../sim/index.ts';
import { surveyLooks } from '../../sim/layout/looks.ts';
import { USUAL_ERRORS } from '../../sim/microphone-errors.ts';

const survey = (array, looks = {}) => surveyLooks(array, looks, USUAL_ERRORS);

describe('optimiseLayout', () => {
  it('points a pair at a lone talker, as far apart as a scan of all spacings finds best', () => {
    const looks = { azimuthRangeDeg: [30, 30] };
    const { best } = optimiseLayout({
      ...looks,
      count: 2,
      outline: { radius: 0.1 },
      measure: 'directivity',
      steps: 400,
    });
    const [[x0, y0], [x1, y1]] = best.microphones;
    expect((Math.atan((y1 - y0) / (x1 - x0)) * 180) / Math.PI).toBeCloseTo(30, -0.8);
    const scan = Array.from({ length: 39 }, (_, step) => {
      const microphones = [0, 0.01 + 0.005 * step].map((x) => [x, 0, 0]);
      return survey({ microphones }, { azimuthRangeDeg: [0, 0] }).directivityDb.mean;
    });
    expect(survey(best, looks).directivityDb.mean).toBeGreaterThan(Math.max(...scan) - 0.02);
  });

  it('beats the ring and the line, inside an outline with a corner cut out and at the least spacing', () => {
    const corners = [
      [0, 0],
      [0.12, 0],
      [0.12, 0.04],
      [0.04, 0.04],
      [0.04, 0.1],
      [0, 0.1],
    ];
    const { best, ring, line } = optimiseLayout({ count: 5, outline: { corners }, spacing: 0.02, steps: 200 });
    for (const [x, y] of [best, ring, line].flatMap(({ microphones }) => microphones)) {
      expect(Math.max(-x, -y, x - 0.12, y - 0.1, Math.min(x, y) - 0.04)).toBeLessThan(1e-9);
    }
    expect(pairsByDistance(best.microphones)[0].distance).toBeGreaterThan(0.02 - 1e-8);
    expect(aperture(line)).toBeCloseTo(0.12, 4);
    const [found, ...usual] = [best, ring, line].map((array) => survey(array).directivityDb.worst);
    expect(found).toBeGreaterThan(Math.max(...usual));
  });

  it.each([
    [{ count: 8, spacing: 0.06 }, /could not be fitted/],
    [{ count: 33 }, /count must be a whole number from 2 to 32/],
    [{ outline: { radius: 50 } }, /at most 7 m across/],
    [{ outline: { diameter: 1 } }, /An outline is \{ radius \}/],
    [{ spacng: 0.02 }, /spacng.*spacing/],
  ])('refuses what cannot be searched (%#)', (fault, message) => {
    expect(() => optimiseLayout({ count: 4, outline: { radius: 0.05 }, ...fault })).toThrow(message);
  });
});
