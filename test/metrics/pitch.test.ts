import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pitchErrors, poolPitchErrors } from '../../src/metrics/index.ts';

const contour = (f0, hop = 0.01, start = 0) => ({ time: f0.map((_, frame) => start + frame * hop), f0 });

describe('pitchErrors', () => {
  it('counts each kind of error as defined', () => {
    const reference = contour([100, 100, 100, 100, 100, 0, 0, -1]);
    const track = { ...contour([103, 96, 115, 200, 0, 0, 150, 300]), guess: [103, 96, 115, 200, 100, 90, 150, 300] };
    const errors = pitchErrors(track, reference);
    expect(errors.grossErrorRate).toBe(2 / 5);
    expect(errors.fineRmse).toBeCloseTo(Math.sqrt((0.03 ** 2 + 0.04 ** 2) / 3), 10);
    expect(errors.voicingErrorRate).toBe(2 / 7);
    expect(errors.frameErrorRate).toBe(3 / 7);
    expect(pitchErrors(track, reference, { tolerance: 0.2 }).grossErrorRate).toBe(1 / 5);
  });

  it('takes an unvoiced frame without a guess for a gross error', () => {
    expect(pitchErrors(contour([100, 0]), contour([100, 100])).grossErrorRate).toBe(0.5);
  });

  it('reads a glide exactly on another time grid', () => {
    const glide = (hop, start, length) =>
      contour(
        Array.from({ length }, (_, frame) => 100 * 2 ** (start + frame * hop)),
        hop,
        start,
      );
    expect(pitchErrors(glide(0.01, 0, 101), glide(0.0064, 0.0128, 150)).fineRmse).toBeLessThan(1e-9);
  });

  it('gives no credit for frames that a track leaves out', () => {
    const reference = contour(Array(100).fill(100));
    const sparse = { time: [0, 0.01, 0.02, 0.5, 0.51], f0: Array(5).fill(100) };
    expect(pitchErrors(sparse, reference).grossErrorRate).toBeGreaterThan(0.9);
    expect(pitchErrors(contour([]), reference).grossErrorRate).toBe(1);
  });

  it('refuses times that do not rise', () => {
    expect(() => pitchErrors({ time: [0, 0], f0: [1, 1] }, contour([1]))).toThrow(/rising times/);
  });

  it('pools files as if they were one', async () => {
    const frames = fc.array(fc.tuple(fc.constantFrom(0, 100, 104, 115, 200), fc.constantFrom(-1, 0, 100)));
    const score = (pairs) => pitchErrors(contour(pairs.map(([f0]) => f0)), contour(pairs.map(([, truth]) => truth)));
    await fc.assert(
      fc.property(frames, frames, (first, second) => {
        const whole = score([...first, ...second]).counts;
        const fineSquares = expect.closeTo(whole.fineSquares, 9);
        expect(poolPitchErrors([score(first), score(second)]).counts).toEqual({ ...whole, fineSquares });
      }),
      { seed: 1 },
    );
  });
});
