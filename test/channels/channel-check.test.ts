import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { ChannelCheck } from '../../src/channels/channel-check.ts';
import { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { describeContract, feed } from '../support/contract.ts';

const RATE = 16_000;
const scene = (snrDb, more = {}) =>
  simulate({
    array: 'ring:4x0.04',
    seconds: 5,
    noises: [
      { kind: 'pink', snrDb },
      { field: 'sensor', snrDb: 35 },
    ],
    ...more,
  });
const { mixture, dry } = scene(20);
const good = mixture.channels;
const rms = (samples) => Math.sqrt(samples.reduce((sum, value) => sum + value ** 2, 0) / samples.length);
const times = (samples, gain) => samples.map((value) => gain * value);
const noise = (seed, gain) => new Random(seed).noise(good[0].length, gain * rms(good[0]));

/** The good channels, with one replaced between two times. */
function broken(channel, samples, from = 0, to = 5) {
  const spliced = good[channel].slice();
  spliced.set(samples.subarray(from * RATE, to * RATE), from * RATE);
  return good.with(channel, spliced);
}

function run(channels, options = {}) {
  const output = channels.map((samples) => new Float32Array(samples.length));
  let written = 0;
  const collect = sink((block) => {
    for (const [channel, samples] of block.entries()) output[channel].set(samples, written);
    written += block[0].length;
  });
  const check = new ChannelCheck({ sampleRate: RATE, channelCount: channels.length, ...options }, collect);
  feed(check, channels);
  check.flush();
  return { check, output, found: check.findings.map(({ channel, kind }) => `${channel} ${kind}`) };
}

const isZero = (samples, from, to) => !samples.subarray(from * RATE, to * RATE).some(Boolean);
const isSame = (a, b, from = 0) => a.every((value, n) => n < from * RATE || value === b[n]);

describeContract('ChannelCheck', {
  build: (next) =>
    new ChannelCheck({ sampleRate: RATE, channelCount: 4 }, { ...next, push: (block) => next.push([block[1]]) }),
  channels: broken(1, noise(1, 10), 0.2, 0.4).map((samples) => samples.subarray(0, 1.2 * RATE)),
  latency: () => 0,
  position: (index) => index,
});

describe('the channel check', () => {
  const sudden = {
    dead: new Float32Array(good[0].length).fill(0.01),
    hissing: noise(1, 10),
    copied: times(good[0], -0.5),
  };

  it.each(Object.keys(sudden))('silences a %s channel within 50 ms, and lets it back', (kind) => {
    const heard = [];
    const { check, output } = run(broken(2, sudden[kind], 2, 3), { onFinding: (finding) => heard.push(finding) });
    expect(isZero(output[2], 2.05, 3)).toBe(true);
    expect(isSame(output[2], good[2], 4.5)).toBe(true);
    expect(isSame(output[1], good[1])).toBe(true);
    expect(heard).toMatchObject([{ channel: 2, kind, time: expect.closeTo(2.03, 1) }]);
    expect([...check.weights]).toEqual([1, 1, 1, 1]);
  });

  it.each([1e-4, 1, 32_768])('finds several faults from the first frames, at a level of %d', (level) => {
    const channels = [noise(1, 3), good[1], times(good[2], -1), good[3], noise(2, 1e-5), good[0]];
    const { check, output, found } = run(channels.map((samples) => times(samples, level)));
    expect(found.sort()).toEqual(['0 hissing', '2 inverted', '4 dead']);
    expect(isZero(output[0], 0.5, 5)).toBe(true);
    expect(check.reference).toBe(1);
    expect(isSame(output[2], times(good[2], level), 3)).toBe(true);
  });

  it('never flips the reference, but names it if it is the odd one', () => {
    const channels = good.with(0, times(good[0], -1));
    const { output, found } = run(channels);
    expect(found).toEqual(['0 inverted']);
    expect(isSame(output[0], channels[0])).toBe(true);
    expect(isSame(output[3], times(good[3], -1), 3)).toBe(true);
  });

  it('leaves out a clipped channel, but not the last ones', () => {
    const peak = rms(good[0]);
    const clipped = good.map((samples) => samples.map((value) => Math.max(-peak, Math.min(peak, value))));
    expect(run(good.with(1, clipped[1])).found).toEqual(['1 clipped']);
    expect([...run(good.with(1, clipped[1])).check.weights]).toEqual([1, 0, 1, 1]);
    expect([...run(clipped).check.weights]).toEqual([1, 1, 1, 1]);
  });

  it('finds a far-off channel, a humming one, and hiss in a pair', () => {
    const hum = good[0].map((_, n) => 3 * Math.sin((2 * Math.PI * 100 * n) / RATE));
    expect(run(good.with(3, times(good[3], 0.03))).found).toEqual(['3 far-off']);
    expect(run(good.with(3, hum)).found).toEqual(['3 hissing']);
    expect(run([noise(1, 10), good[1]]).found).toEqual(['0 hissing']);
  });

  it('names an inverted channel but leaves it alone when asked to', () => {
    const channels = good.with(2, times(good[2], -1));
    const { output, found } = run(channels, { keepPolarity: true });
    expect(found).toEqual(['2 inverted']);
    expect(isSame(output[2], channels[2])).toBe(true);
  });

  it('keeps copies when asked to', () => {
    expect([...run([good[0], good[0]], { keepCopies: true }).check.weights]).toEqual([1, 1]);
  });

  it('passes good channels untouched, whatever their gains and the noise', async () => {
    const scenes = [
      good,
      scene(-10).mixture.channels,
      scene(20, { noises: [{ field: 'sensor', snrDb: -10 }] }).mixture.channels,
    ];
    const gainsDb = fc.array(fc.integer({ min: -6, max: 6 }), { minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.property(fc.constantFrom(...scenes), gainsDb, (channels, gains) => {
        const scaled = gains.map((gainDb, channel) => times(channels[channel], 10 ** (gainDb / 20)));
        const { output, found } = run(scaled);
        expect(found).toEqual([]);
        expect(output.every((samples, channel) => isSame(samples, scaled[channel]))).toBe(true);
      }),
      { seed: 1, numRuns: 20, examples: [[scenes[2], [6, -6, -6, -6]]] },
    );
  });

  it('blames nothing for a mute, or for a talker close to one side of a pair', () => {
    expect(run(good.map((samples) => samples.slice().fill(0, RATE, 3 * RATE))).found).toEqual([]);
    const [voice] = dry.channels;
    const near = noise(1, 0.02).map((value, n) => value + voice[n]);
    const far = noise(2, 0.02).map((value, n) => value + 0.1 * (voice[n - 9] ?? 0));
    const { output } = run([near, far]);
    expect(isSame(output[0], near) && isSame(output[1], far)).toBe(true);
  });
});
