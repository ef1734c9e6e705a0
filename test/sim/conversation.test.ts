import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { overlapShare } from '../../src/metrics/diarization.ts';
import { decibels, power, responseAt, tone, totalPower } from './support.ts';

const array = 'line:2x0.05';
const between = ({ channels, sampleRate }, start, end) => channels[0].subarray(start * sampleRate, end * sampleRate);
const difference = (whole, parts) =>
  whole.channels[0].map((value, at) => parts.reduce((rest, { channels }) => rest - channels[0][at], value));

describe('a conversation', () => {
  it('has the share of overlap that is asked for, and a turn for everyone', async () => {
    const drawn = fc.tuple(fc.integer({ min: 2, max: 4 }), fc.constantFrom(0, 0.1, 0.25, 0.5), fc.nat(1000));
    await fc.assert(
      fc.property(drawn, ([count, overlap, seed]) => {
        const talkers = Array(count).fill({});
        const { turns } = simulate({ array, sampleRate: 8000, seconds: 20, seed, overlap, talkers });
        expect(Math.abs(overlapShare(turns) - overlap)).toBeLessThan(0.02);
        expect(new Set(turns.map(({ name }) => name)).size).toBe(count);
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  it("keeps to each talker's start, turns and level, whatever the level of a recording", () => {
    const loud = tone(200, 1);
    const { talkers, pitch, mixture } = simulate({
      array,
      talkers: [
        { ...tone(300, 4), start: 1, azimuthDeg: 90, levelDb: -6 },
        {
          ...loud,
          speech: { ...loud.speech, channels: [loud.speech.channels[0].map((x) => 5 * x)] },
          azimuthDeg: 270,
          turns: [
            [0.5, 2],
            [3, 4],
          ],
        },
      ],
    });
    expect(mixture.channels[0]).toHaveLength(5 * 16000);
    const times = talkers.map(({ turns }) => turns.flatMap(({ start, end }) => [start, end].map((t) => t.toFixed(1))));
    expect(times).toEqual([
      ['1.0', '5.0'],
      ['0.5', '2.0', '3.0', '4.0'],
    ]);
    const [first, second] = talkers.map(({ dry }) => power(between(dry, 1.2, 1.8)));
    expect(decibels(first / second)).toBeCloseTo(-6, 1);
    expect(talkers.map(({ pitch }) => [pitch.f0[75], pitch.f0[150], pitch.f0[250]])).toEqual([
      [0, 300, 300],
      [200, 200, 0],
    ]);
    expect([pitch.f0[150], pitch.f0[250]]).toEqual([200, 300]);
  });

  it('is the sum of its stems', () => {
    const { mixture, dry, talkers, noises, loudspeakers, gain } = simulate({
      array,
      seconds: 2,
      overlap: 1,
      room: { rt60: 0.2 },
      talkers: [{ levelDb: 30 }, {}],
      noises: [{ kind: 'pink' }, { kind: 'talker' }],
      loudspeakers: [{}],
      microphoneErrors: { gainDb: 1, phaseDeg: 5 },
    });
    expect(gain).toBeLessThan(1);
    expect(
      power(
        difference(
          mixture,
          [...talkers, ...noises, ...loudspeakers].map(({ image }) => image),
        ),
      ),
    ).toBeLessThan(1e-12);
    expect(
      power(
        difference(
          dry,
          talkers.map((talker) => talker.dry),
        ),
      ),
    ).toBeLessThan(1e-12);
    expect(noises.map((noise) => 'dry' in noise)).toEqual([false, true]);
  });

  it('refuses turns that are out of order or too late', () => {
    expect(() =>
      simulate({
        array,
        talkers: [
          {
            turns: [
              [0, 2],
              [1, 3],
            ],
          },
        ],
      }),
    ).toThrow(/talkers\[0\].turns\[1\] is \[1, 3\]/);
    expect(() => simulate({ array, seconds: 2, talkers: [{ start: 2 }] })).toThrow(/when the scene is over/);
  });
});

describe('a loudspeaker', () => {
  const play = (settings) =>
    simulate({ array, seconds: 2, loudspeakers: [{ playback: tone(1000, 2).speech, ...settings }] });
  const at = (audio, hz, start = 1) => responseAt(between(audio, start, start + 0.5), hz, 16000);

  it('is heard at its level, after its delay', () => {
    const { echo, speech, playback } = play({ levelDb: 12, delaySeconds: 0.5 });
    expect(decibels(totalPower(echo) / totalPower(speech))).toBeCloseTo(12, 3);
    expect(playback.channels[0]).toEqual(tone(1000, 2).speech.channels[0]);
    expect(power(between(echo, 0, 0.49)) / power(between(echo, 0.51, 1))).toBeLessThan(1e-9);
  });

  it('distorts as tanh does: the third harmonic is a twelfth of the square of a small drive', () => {
    const { echo } = play({ distortion: 0.2 });
    expect(at(echo, 3000).gain / at(echo, 1000).gain / (0.2 ** 2 / 12)).toBeCloseTo(1, 1);
  });

  it('gains a tenth of a turn a second on 1 kHz when its clock is 100 ppm fast', () => {
    const { echo } = play({ driftPpm: 100 });
    const turns = (at(echo, 1000, 1.25).phase - at(echo, 1000, 0.25).phase) / (2 * Math.PI);
    expect((turns + 1) % 1).toBeCloseTo(0.1, 3);
  });

  it('is 6 dB weaker once it is moved twice as far away', () => {
    const { echo } = play({ distance: 1, moved: { time: 1, distance: 2 } });
    expect(decibels(power(between(echo, 1.1, 2)) / power(between(echo, 0.1, 1)))).toBeCloseTo(-6, 1);
  });
});
