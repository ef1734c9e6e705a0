import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { Enhancer, enhance, linearArray, PitchTracker, pitchErrors, trackPitch } from '../../src/index.ts';
import { audioOf, between, RATE, snrDb } from '../support/signals.ts';

const { mixture, array } = simulate({ array: 'line:3x0.05', seconds: 3, noises: [{ field: 'sensor', snrDb: 15 }] });
const short = audioOf(mixture.channels.map((samples) => between(samples, 0, 0.5)));
const [first, second] = short.channels;
const ignore = () => {};

function spoiledBy(value) {
  const channels = mixture.channels.map((samples) => samples.slice());
  channels[1].fill(value, 1.25 * RATE, 1.25 * RATE + 3);
  return audioOf(channels);
}

describe.each([
  { name: 'trackPitch', run: trackPitch, Stream: PitchTracker },
  { name: 'enhance', run: enhance, Stream: Enhancer },
])('$name', ({ run, Stream }) => {
  it('takes an AudioBuffer, and leaves its samples as they were', () => {
    const channels = short.channels.map((samples) => samples.slice());
    const buffer = { sampleRate: RATE, numberOfChannels: 3, getChannelData: (channel) => channels[channel] };
    expect(run(buffer)).toEqual(run(short));
    expect(channels).toEqual(short.channels);
  });

  it('picks channels, and does not look at the others', () => {
    const audio = audioOf([second, first.map(() => Number.NaN), first]);
    expect(run(audio, { channels: [2, 0] })).toEqual(run(audioOf([first, second])));
  });

  it.each([
    ['ragged channels', audioOf([first, second.subarray(1)]), /equally long.*8000.*7999/],
    ['transposed channels', audioOf(Array.from(first, () => new Float32Array(2))), /8000.*transposed/],
    ['no channels', audioOf([]), /1 to 128 channels/],
    ['plain arrays', audioOf([[0, 1]]), /Float32Array/],
    ['16-bit integers', audioOf([new Int16Array(9)]), /Float32Array\.from\(samples, \(sample\) => sample \/ 32768\)/],
    ['bare samples', first, /sampleRate, channels/],
    ['a missing rate', { channels: [first] }, /sample rate/],
    ['a rate in kilohertz', audioOf([first], 16), /sample rate.*8000 to 192000/],
    ['too high a rate', audioOf([first], 384_000), /sample rate.*384000/],
    ['a NaN', spoiledBy(Number.NaN), /Channel 1 holds NaN at 1\.250 s/],
    ['an infinity', spoiledBy(Number.NEGATIVE_INFINITY), /Channel 1 holds -Infinity at 1\.250 s/],
  ])('refuses %s', (_, audio, message) => {
    expect(() => run(audio)).toThrow(message);
  });

  it.each([
    [null, /options of \w+ as an object, but got null/],
    ['live', /as an object, but got a string/],
    [{ fMin: 80 }, /no option 'fMin'; did you mean 'fmin'\?/],
    [{ fmxa: 80 }, /did you mean 'fmax'/],
    [{ azimuth: 80 }, /did you mean 'azimuthDeg'/],
    [{ dereverb: 'on' }, /did you mean 'dereverberation'/],
    [{ quickly: true }, /its options are array, channels/],
    [{ fmin: 400, fmax: 100 }, /fmin below fmax/],
    [{ fmin: 10 }, /30 to 2000/],
    [{ fmax: Number.NaN }, /fmax NaN/],
    [{ method: 'yin' }, /method.*robust.*'yin'/],
    [{ preset: 'best' }, /preset.*'best'/],
    [{ beamformer: 'gsc' }, /beamformer.*mvdr.*'gsc'/],
    [{ dereverberation: true }, /dereverberation.*auto, on, off/],
    [{ channels: [0, 3] }, /numbered 0 to 2/],
    [{ channels: [1, 1] }, /different/],
    [{ array: linearArray({ count: 4, spacing: 0.05 }) }, /4 microphones.*3 channels/],
    [{ azimuthDeg: 90 }, /give the array/],
    [{ array, azimuthDeg: Number.NaN }, /azimuth/i],
    [{ array, azimuthDeg: 0, elevationDeg: 120 }, /elevation/i],
    [{ array, elevationDeg: 20 }, /give the azimuth/],
    [{ array, azimuthDeg: 90, beamformer: 'max-snr' }, /steers itself/],
    [{ beamformer: 'superdirective' }, /array/],
  ])('refuses the options %j', (options, message) => {
    expect(() => run(short, options)).toThrow(message);
  });

  it('counts the samples that it drops from a live stream', () => {
    const stream = new Stream({ sampleRate: RATE, channelCount: 3 });
    stream.push(spoiledBy(Number.NaN).channels, ignore);
    expect(stream.droppedSamples).toBe(3);
    stream.reset();
    expect(stream.droppedSamples).toBe(0);
  });

  it('refuses a block with other channels, or after the end', () => {
    const stream = new Stream({ sampleRate: RATE, channelCount: 3 });
    expect(() => stream.push([first], ignore)).toThrow(/Expected 3 channels.*got 1/);
    stream.flush(ignore);
    expect(() => stream.push(short.channels, ignore)).toThrow(/reset\(\)/);
  });
});

it.each([Number.NaN, Number.POSITIVE_INFINITY, 1e30])('live, a sample of %f does no lasting harm', (value) => {
  const both = [mixture, spoiledBy(value)];
  const [usual, after] = both.map((audio) => between(enhance(audio, { live: true }).channels[0], 1.5));
  expect(snrDb(usual, after)).toBeGreaterThan(25);
  const [reference, track] = both.map((audio) => trackPitch(audio, { live: true }));
  expect(pitchErrors(track, reference).frameErrorRate).toBeLessThan(0.02);
});

it.each([
  [{ maxAttenuationDb: -3 }, /0 dB or more/],
  [{ pitch: { time: [0, 1], f0: [100] } }, /equally long/],
  [{ pitch: { time: [0, 1, 1], f0: [100, 100, 100] } }, /must rise/],
  [{ postFilter: { noise: 'median' } }, /noise.*minimum-statistics/],
])('enhance refuses the options %j', (options, message) => {
  expect(() => enhance(short, options)).toThrow(message);
});

it('trackPitch refuses a cepstral setting for the robust method', () => {
  expect(() => trackPitch(short, { preset: 'thesis' })).toThrow(/cepstral method/);
});
