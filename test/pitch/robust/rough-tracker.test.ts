import { expect, it } from 'vitest';
import { syntheticVoice } from '../../../sim/index.ts';
import { sink } from '../../../src/dsp/stage.ts';
import { Stft, stftLayout } from '../../../src/dsp/stft.ts';
import { tunedEnhancer } from '../../../src/enhance/tuned/index.ts';
import { pitchErrors } from '../../../src/metrics/pitch.ts';
import { RoughTracker } from '../../../src/pitch/robust/rough-tracker.ts';
import { TrackBuilder } from '../../../src/pitch/track.ts';
import { describeContract } from '../../support/contract.ts';
import { add, noise, RATE, rms } from '../../support/signals.ts';

function chain(sampleRate, next) {
  const layout = stftLayout({ sampleRate, ...tunedEnhancer('offline').stft });
  return new Stft(layout, 1, 'covering', new RoughTracker(layout, { fmin: 60, fmax: 600 }, next));
}

function inNoise(sampleRate) {
  const { samples, pitch } = syntheticVoice({ sampleRate, seconds: 6, seed: 2 });
  return { pitch, noisy: add(samples, noise(samples.length, 0.5 * rms(samples) * Math.sqrt(sampleRate / RATE))) };
}

describeContract('RoughTracker', { build: (next) => chain(RATE, next), channels: [inNoise(RATE).noisy] });

it.each([8000, 16_000, 44_100, 192_000])('follows a voice in noise at %i Hz', (sampleRate) => {
  const { pitch, noisy } = inNoise(sampleRate);
  const builder = new TrackBuilder();
  const stage = chain(sampleRate, sink(builder.add));
  stage.push([noisy]);
  stage.flush();
  const track = builder.build();
  const f0 = Array.from(track.time, (seconds) => pitch.f0[Math.round(100 * seconds)] ?? 0);
  expect(pitchErrors(track, { time: track.time, f0 }).grossErrorRate).toBeLessThan(0.1);
});
