import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { periodograms } from '../../src/metrics/gains.ts';
import { MinimumStatistics } from '../../src/noise/minimum-statistics.ts';
import { PresenceBasedTracker } from '../../src/noise/presence-based.ts';
import { decibels, layoutOf, mean, OTHER_LAYOUTS, whiteFrames } from '../support/periodograms.ts';

/** Each frame's mean estimate in decibels. */
const levels = (tracker, frames) => frames.map((frame) => decibels(mean(tracker.track(frame))));
const scaled = (frames, factorAt) => frames.map((frame, index) => frame.map((value) => value * factorAt(index)));

describe.each([
  ['minimum statistics', MinimumStatistics, -0.2, 2],
  ['the presence-based tracker', PresenceBasedTracker, -1.2, 2.5],
])('%s', (_, Tracker, biasDb, lagSeconds) => {
  const layout = layoutOf();
  const frames = whiteFrames(layout, 8);

  it.each([{}, ...OTHER_LAYOUTS])('has its known bias with %o', (changes) => {
    const other = layoutOf(changes);
    const settled = levels(new Tracker(other), whiteFrames(other, 6)).slice(3 / other.hopSeconds);
    expect(Math.abs(mean(settled) - biasDb)).toBeLessThan(0.3);
  });

  it('is close from the first whole frame on', () => {
    for (const level of levels(new Tracker(layout), frames)) expect(Math.abs(level)).toBeLessThan(2);
  });

  it.each([10, 20, -20])('follows a step of %i dB within its lag', (stepDb) => {
    const stepped = scaled(frames, (index) => (index < 200 ? 1 : 10 ** (stepDb / 10)));
    expect(
      Math.abs(levels(new Tracker(layout), stepped)[200 + Math.round(lagSeconds / 0.016)] - stepDb - biasDb),
    ).toBeLessThan(2);
  });

  it('stays under bursts of a third of a second', () => {
    const bursts = scaled(frames, (index) => (index % 60 >= 40 ? 1000 : 1));
    expect(Math.max(...levels(new Tracker(layout), bursts))).toBeLessThan(2);
  });

  it.each([1e-16, 1e16])('is the same at %d times the power', (factor) => {
    const bursts = scaled(frames, (index) => (index % 60 >= 40 ? 1000 : 1));
    const plain = levels(new Tracker(layout), bursts);
    const other = levels(
      new Tracker(layout),
      scaled(bursts, () => factor),
    );
    for (const [index, level] of other.entries()) expect(level - decibels(factor)).toBeCloseTo(plain[index], 1);
  });

  it.each([0, 37, 130, 255])('learns nothing from a mute or its edges, %i samples off the grid', (offset) => {
    const noise = new Random(2).noise(6 * 16000, 192 ** -0.5);
    noise.fill(0, 0, 8000 + offset).fill(0, 48000 + offset, 64000 - offset);
    const tracked = levels(new Tracker(layout), periodograms(noise, layout));
    for (const level of tracked.slice(150)) expect(Math.abs(level - biasDb)).toBeLessThan(0.7);
    // The last whole frame before the mute is 186 or 187, and the first after it 251 or 252.
    expect(new Set(tracked.slice(190, 253)).size).toBe(1);
  });

  it('stays positive and finite for a spectrum with empty bins and a huge jump', () => {
    const tracker = new Tracker(layout);
    for (let frame = 0; frame < 400; frame++) {
      const line = new Float32Array(257).fill(frame % 200 < 120 ? 1e-22 : 1e17, 10, 12);
      expect(tracker.track(line).every((value) => value > 0 && Number.isFinite(value))).toBe(true);
    }
  });
});

describe('minimum statistics', () => {
  it('holds under a sound for as long as its window', () => {
    const layout = layoutOf();
    const held = scaled(whiteFrames(layout, 8), (index) => (index < 300 ? 1 : 100));
    expect(levels(new MinimumStatistics(layout), held)[460]).toBeGreaterThan(18);
    expect(levels(new MinimumStatistics(layout, { windowSeconds: 4 }), held)[460]).toBeLessThan(2);
  });
});
