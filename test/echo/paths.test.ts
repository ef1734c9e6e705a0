import { expect, it, vi } from 'vitest';
import { sink } from '../../src/dsp/stage.ts';
import { EchoCanceller } from '../../src/echo/canceller.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { late } from '../channels/recordings.ts';
import { noise } from '../support/signals.ts';

it('spreads the learning of a large filter over the live blocks', () => {
  const [sampleRate, channelCount, length] = [48_000, 8, 128];
  const played = [1, 2].map((seed) => noise(1.2 * sampleRate, 0.1, seed));
  const heard = Array.from({ length: channelCount }, (_, channel) => late(played[channel % 2], 0.05));
  const options = { sampleRate, channelCount, playback: { sampleRate, channelCount: 2 }, live: true };
  const canceller = new EchoCanceller(
    options,
    sink(() => {}),
  );
  using inverseFft = vi.spyOn(vectors(), 'inverseFft');
  const counts = [];
  for (let start = 0; start < played[0].length; start += length) {
    inverseFft.mockClear();
    canceller.pushPlayback(played.map((samples) => samples.subarray(start, start + length)));
    canceller.push(heard.map((samples) => samples.subarray(start, start + length)));
    counts.push(inverseFft.mock.calls.length);
  }
  const usual = counts.slice(-48).reduce((sum, count) => sum + count) / 48;
  expect(usual).toBeGreaterThan(channelCount / 2);
  // A whole step takes over 16 transforms for each microphone.
  expect(Math.max(...counts)).toBeLessThan(5 * channelCount);
});
