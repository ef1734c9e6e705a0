import { describe, expect, it } from 'vitest';
import { simulate, syntheticVoice } from '../../sim/index.ts';
import { measureVoice, VoiceMeter } from '../../src/index.ts';
import { joined, mono, powerOf, RATE, struckVowel, tierOf, withNoise } from '../voice/vowels.ts';

const [LOW, HIGH] = [110, 220].map((f0) => struckVowel({ f0, jitter: 0.005, seconds: 1 }).samples);
const scaled = (samples, gain) => samples.map((sample) => gain * sample);
const channelOf = (...channels) => measureVoice({ sampleRate: RATE, channels }).rows[0].channel;

describe('measureVoice', () => {
  it('takes the channel with the best SNR, not the loudest', () => {
    const take = joined(0.5, LOW, 0.5);
    expect(channelOf(scaled(withNoise(take, 10), 5), withNoise(take, 30, undefined, 2))).toBe(1);
  });

  it('takes the channel that holds a vowel with no pauses, not an empty one', () => {
    expect(channelOf(withNoise(joined(1), 40, powerOf(LOW)), LOW, joined(1))).toBe(1);
  });

  it('measures each talker on their own microphone, also where they overlap', () => {
    const voices = [joined(0.5, LOW, LOW, 1.5), joined(1.5, HIGH, HIGH, 0.5)];
    const channels = voices.map((own, at) =>
      withNoise(
        own.map((sample, index) => sample + 0.05 * voices[1 - at][index]),
        40,
        undefined,
        at,
      ),
    );
    const tiers = [...tierOf([0.5, 1.5], [1.6, 2.4]), ...tierOf([1.6, 2.4], [2.5, 3.5])];
    const { rows } = measureVoice({ sampleRate: RATE, channels }, { tiers });
    expect(rows.map(({ channel, f0Median }) => [channel, Math.round(f0Median / 10)]).join(' ')).toBe(
      '0,11 0,11 1,22 1,22',
    );
  });

  it('gives the times of the first channel when the best one runs late', () => {
    const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 6 });
    const late = joined(0.25, withNoise(samples, 40)).subarray(0, samples.length);
    const options = { tiers: tierOf([1, 1.3], [2, 2.3], [3, 3.3]) };
    const { rows } = measureVoice(
      { sampleRate: RATE, channels: [withNoise(samples, 10, undefined, 2), late] },
      options,
    );
    const expected = measureVoice(mono(withNoise(samples, 40)), options).rows;
    expect(rows).toMatchObject(expected.map(({ cppsDb }) => ({ channel: 1, cppsDb: expect.closeTo(cppsDb, 1) })));
  });

  it('comes nearer to the dry voice on the beam than on a microphone', () => {
    const talkers = [{ azimuthDeg: 40, distance: 1 }];
    const { mixture, dry } = simulate({ array: 'ring:6x0.046', seconds: 4, talkers, noises: [{ snrDb: 10 }] });
    const [truth, microphone, beam] = [
      measureVoice(dry),
      measureVoice(mixture),
      measureVoice(mixture, { beam: true }),
    ].map(({ rows }) => rows[0]);
    expect(beam.channel).toBe('beam');
    for (const name of ['hnrDb', 'cppsDb'])
      expect(Math.abs(beam[name] - truth[name])).toBeLessThan(0.8 * Math.abs(microphone[name] - truth[name]));
  });

  it('does not depend on how the stream is cut, or on the other intervals', () => {
    const samples = withNoise(joined(9, LOW, HIGH, 1), 30);
    const meter = new VoiceMeter({ sampleRate: RATE, channelCount: 1, tiers: tierOf([9.5, 10.5], [0, 12]) });
    for (let start = 0; start < samples.length; start += 1237) meter.push([samples.subarray(start, start + 1237)]);
    meter.flush();
    expect(meter.result().rows[0]).toEqual(measureVoice(mono(samples), { tiers: tierOf([9.5, 10.5]) }).rows[0]);
  });

  it.each([
    [{ point: 3 }, /did you mean 'points'/],
    [{ points: 2.5 }, /whole number of points/],
    [{ formantCeiling: 5.5 }, /formant ceiling from/],
    [{ dereverberation: 'auto' }, /ask for the beam/],
    [{ beam: true }, /needs several channels/],
    [{ tiers: [{ start: 0, end: 1, label: 'a' }] }, /Expected tiers as/],
  ])('refuses %j', (options, message) => {
    expect(() => measureVoice(mono(LOW), options)).toThrow(message);
  });
});
