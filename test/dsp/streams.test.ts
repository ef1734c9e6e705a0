import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Framer } from '../../src/dsp/framer.ts';
import { Random } from '../../src/dsp/random.ts';
import { Resampler, resample } from '../../src/dsp/resampler.ts';
import { sink } from '../../src/dsp/stage.ts';
import { InverseStft, Stft, stftLayout } from '../../src/dsp/stft.ts';
import { describeContract, feed } from '../support/contract.ts';

const noise = [new Random(1).noise(12000)];
const layout = stftLayout({ sampleRate: 16000, frameSeconds: 0.032, hopSeconds: 0.008, window: 'hann' });
const sine = (hz, rate) =>
  Float32Array.from({ length: rate }, (_, index) => Math.sin((2 * Math.PI * hz * index) / rate));
const peak = (samples) => samples.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

describeContract('the STFT', {
  build: (next) => new Stft(layout, 1, 'covering', new InverseStft(layout, 1, next)),
  channels: noise,
  latency: () => 511,
  position: (index) => index,
});

describeContract('the resampler', {
  build: (next) => new Resampler({ channelCount: 1, fromRate: 44100, toRate: 8000 }, next),
  channels: noise,
  latency: (resampler) => resampler.latencySamples,
  position: (index) => (index * 44100) / 8000,
});

it('rebuilds any signal from its STFT', () => {
  const windows = fc.constantFrom('hann', 'root-hann', 'hamming', 'rectangular');
  const hops = fc.constantFrom(0.005, 0.01, 0.016);
  const rates = fc.constantFrom(8000, 22050, 48000);
  const property = fc.property(windows, hops, rates, fc.nat(9000), (window, hopSeconds, sampleRate, length) => {
    const grid = stftLayout({ sampleRate, frameSeconds: 0.032, hopSeconds, window });
    const input = noise[0].subarray(0, length);
    const output = [];
    const collect = sink(([samples]) => output.push(...samples));
    const chain = new Stft(grid, 1, 'covering', new InverseStft(grid, 1, collect));
    feed(chain, [input]);
    chain.flush();
    expect(peak(input.map((value, index) => value - output[index]))).toBeLessThan(1e-5);
  });
  return fc.assert(property, { seed: 1, numRuns: 40 });
});

it.each([8000, 22050, 44100, 47999, 192000])('resamples a tone from %i Hz without delay', (sampleRate) => {
  const [output] = resample({ sampleRate, channels: [sine(1000, sampleRate)] }, 16000).channels;
  const wanted = sine(1000, 16000);
  expect(output.length).toBe(16000);
  expect(peak(output.map((value, index) => value - wanted[index]).subarray(100, -100))).toBeLessThan(1e-3);
});

it('keeps aliases 70 dB down', () => {
  const [output] = resample({ sampleRate: 48000, channels: [sine(8500, 48000)] }, 16000).channels;
  expect(peak(output.subarray(100, -100))).toBeLessThan(10 ** (-70 / 20));
});

it('offers idle time for each block that completes no frame', () => {
  const events = [];
  const next = { ...sink(() => events.push('frame')), idle: () => events.push('idle') };
  const framer = new Framer({ channelCount: 1, length: 1536, hop: 384, alignment: 'covering' }, next);
  for (let block = 0; block < 6; block++) framer.push([new Float32Array(128)]);
  expect(events).toEqual(['idle', 'idle', 'frame', 'idle', 'idle', 'frame']);
});
