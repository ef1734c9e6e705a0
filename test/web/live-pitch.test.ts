import { describe, expect, it } from 'vitest';
import { LivePitch } from '../../src/web/live-pitch.ts';
import { noise, RATE, scaled } from '../support/signals.ts';
import { heldVowel } from './held-vowel.ts';
import { render, START } from './render.ts';

const second = (hz, channelCount) => heldVowel({ hz, channelCount, seconds: 1, sampleRate: RATE });

describe('LivePitch', () => {
  it('stays on the context’s clock through disconnections and changes of the channel count', () => {
    const { pitches, pitchAt } = render(LivePitch, [second(110, 3), { channels: [] }, second(330, 1), second(220, 2)]);
    expect([0.5, 1.5, 2.5, 3.5].map((time) => Math.round(pitchAt(time)))).toEqual([110, 0, 330, 220]);
    for (const [frame, { time }] of pitches.entries()) expect(time).toBeCloseTo(START + frame / 100, 6);
  });

  it('follows the instrument to whichever input it is plugged into, and is not cancelled by an inverted one', () => {
    const [{ vowel }, unused] = [second(147, 1), noise(RATE, 1e-4)];
    const parts = [
      [vowel, unused],
      [unused, vowel],
      [vowel, scaled(vowel, -1)],
    ].map((channels) => ({ channels }));
    const { pitchAt } = render(LivePitch, parts);
    for (const time of [0.5, 1.8, 2.5]) expect(pitchAt(time)).toBeCloseTo(147, 0);
  });
});
