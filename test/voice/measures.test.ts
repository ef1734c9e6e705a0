import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { measureVoice } from '../../src/index.ts';
import { polynomialRoots } from '../../src/voice/roots.ts';
import { selectMedian } from '../../src/voice/statistics.ts';
import { filteredVowel, harmonics, joined, mono, powerOf, RATE, struckVowel, tierOf, withNoise } from './vowels.ts';

const FALLING = Array.from({ length: 12 }, (_, at) => 0.1 / (at + 1));
const middleOf = (samples, options = {}, sampleRate = RATE) =>
  measureVoice(mono(samples, sampleRate), { tiers: tierOf([0.2, samples.length / sampleRate - 0.2]), ...options })
    .rows[0];
const expectWithin = (value, truth, tolerance) => expect(Math.abs(value - truth), `${value}`).toBeLessThan(tolerance);

describe('a signal of known make gives', () => {
  it('the pitch statistics of a glide, in hertz', () => {
    const row = middleOf(
      harmonics(1.4, (time) => 90 + 50 * time, FALLING),
      { points: 2 },
    );
    const truth = { f0Median: 125, f0Mean: 125, f0Sd: 50 / Math.sqrt(12), f0P5: 102.5, f0P95: 147.5, f0Slope: 50 };
    for (const [name, value] of Object.entries(truth)) expectWithin(row[name], value, 0.7);
    expect(row).toMatchObject({ voicedShare: 1, duration: expect.closeTo(1) });
    expectWithin(row.points[0].f0, 112.5, 0.5);
    expectWithin(row.points[1].f0, 137.5, 0.5);
  });

  it('those of an octave a second, in semitones', () => {
    const row = middleOf(
      harmonics(1.4, (time) => 100 * 2 ** (time - 0.2), FALLING),
      { points: 1 },
    );
    const truth = { f0MedianSt: 6, f0MeanSt: 6, f0SdSt: Math.sqrt(12), f0P5St: 0.6, f0P95St: 11.4, f0SlopeSt: 12 };
    for (const [name, value] of Object.entries(truth)) expectWithin(row[name], value, 0.15);
    expectWithin(row.points[0].f0St, 6, 0.1);
  });

  it('its voiced share, its intensity whatever its offset, and its SNR', () => {
    const tone = harmonics(1, () => 150, FALLING);
    const samples = withNoise(joined(1, tone, 1), 20, powerOf(tone)).map((sample) => sample + 0.2);
    const [vowel, half] = measureVoice(mono(samples), { tiers: tierOf([1.1, 1.9], [0.5, 1.5]) }).rows;
    expectWithin(vowel.intensityDb, 10 * Math.log10((1.01 * powerOf(tone)) / 4e-10), 0.05);
    expectWithin(vowel.snrDb, 20, 0.3);
    expectWithin(half.voicedShare, 0.5, 0.04);
  });

  it.each([5, 20, 40])('a harmonics-to-noise ratio of %d dB', (snrDb) => {
    expectWithin(
      middleOf(
        withNoise(
          harmonics(1.5, () => 133, FALLING),
          snrDb,
        ),
      ).hnrDb,
      snrDb,
      0.6,
    );
  });

  it.each([16_000, 44_100])('the jitter and shimmer of its strokes at %d Hz', (sampleRate) => {
    const { samples, strokes } = struckVowel({ f0: 110, jitter: 0.01, shimmer: 0.05, sampleRate });
    const inside = strokes.filter(({ time }) => time > 0.2 && time < 1.8);
    const periods = inside.slice(1).map(({ time }, at) => time - inside[at].time);
    const strengths = inside.map(({ strength }) => strength);
    const quotient = (values, span) => {
      const groups = values.slice(span - 1).map((_, at) => values.slice(at, at + span));
      const deviations = groups.map((group) => (span === 2 ? group[1] - group[0] : group[span >> 1] - meanOf(group)));
      return (100 * meanOf(deviations.map(Math.abs))) / meanOf(values);
    };
    const row = middleOf(samples, {}, sampleRate);
    const measured = [
      [row.jitterPercent, row.shimmerPercent, 2],
      [row.jitterRapPercent, row.shimmerApq3Percent, 3],
      [row.jitterPpq5Percent, row.shimmerApq5Percent, 5],
    ];
    for (const [jitter, shimmer, span] of measured) {
      expectWithin(jitter / quotient(periods, span), 1, 0.05);
      expectWithin(shimmer / quotient(strengths, span), 1, 0.05);
    }
  });

  it('one pulse a stroke, with no jitter where a long vowel is cut for analysis', () => {
    const { samples, strokes } = struckVowel({ f0: 123, seconds: 12 });
    const { rows, pulses } = measureVoice(mono(samples));
    expectWithin(pulses.length, strokes.length, 6);
    const periods = pulses.slice(1).map((time, at) => time - pulses[at]);
    expect(Math.max(...periods.map((period) => Math.abs(123 * period - 1)))).toBeLessThan(0.001);
    expect(rows[0].jitterPercent).toBeLessThan(0.01);
  });

  it.each([-6, 0, 12])('an H1–H2 of %d dB', (differenceDb) => {
    const amplitudes = FALLING.with(0, FALLING[1] * 10 ** (differenceDb / 20));
    expectWithin(middleOf(harmonics(1, () => 187, amplitudes)).h1h2Db, differenceDb, 0.15);
  });

  it.each([[[730, 1090, 2440]], [[300, 2290, 3010]], [[500, 1500, 2500]]])('the formants %j', (formants) => {
    const row = middleOf(filteredVowel(100, [...formants, 3700, 4700, 5900, 7000]), { points: 1 });
    for (const { f1, f2, f3 } of [row, row.points[0]]) {
      for (const [at, hertz] of [f1, f2, f3].entries()) expectWithin(hertz / formants[at], 1, 0.05);
    }
  });

  it("a cepstral peak that rises as an echo's coefficient does", () => {
    // An echo of gain g has the cepstral coefficient g at its delay, so doubling g adds 6 dB.
    const noise = new Random(1).noise(3 * RATE, 0.1);
    const [weak, strong] = [0.4, 0.8].map((gain) => middleOf(noise.map((x, at) => x + gain * (noise[at - 80] ?? 0))));
    expectWithin(strong.cppDb - weak.cppDb, 6, 1);
    expect(strong.cppsDb - weak.cppsDb).toBeGreaterThan(3.5);
    expect(middleOf(noise).cppsDb).toBeLessThan(weak.cppsDb - 1);
  });

  it('the same at any level, but for its intensity', () => {
    const samples = withNoise(struckVowel({ f0: 180, jitter: 0.005, shimmer: 0.03, seconds: 1 }).samples, 25);
    const [loud, soft] = [1, 0.001].map((gain) => middleOf(samples.map((sample) => gain * sample)));
    soft.intensityDb += 60;
    for (const name of ['intensityDb', 'hnrDb', 'jitterPercent', 'shimmerPercent', 'cppsDb', 'h1h2Db'])
      expectWithin(soft[name], loud[name], 0.02);
  });
});

describe('what cannot be measured is NaN', () => {
  const measured = (row) => Object.keys(row).filter((name) => Number.isFinite(row[name]));
  const PLACE = ['start', 'end', 'duration', 'channel'];

  it('in digital silence, in noise, and past the end', () => {
    const samples = joined(1, new Random(1).noise(RATE, 0.1));
    const rows = measureVoice(mono(samples), { tiers: tierOf([0.2, 0.8], [1.2, 1.8], [5, 6], [-2, -1]) }).rows;
    expect(measured(rows[0])).toEqual([...PLACE, 'voicedShare']);
    expect(measured(rows[1]).filter((name) => name !== 'snrDb')).toEqual([
      ...PLACE,
      'voicedShare',
      'intensityDb',
      'cppDb',
      'cppsDb',
    ]);
    for (const row of rows.slice(2)) expect(measured(row)).toEqual(PLACE);
  });

  it('as is the SNR of a vowel with no pause, and the spread at a point in time', () => {
    const [point] = measureVoice(mono(harmonics(1, () => 200, FALLING)), { tiers: tierOf([0.5, 0.5]) }).rows;
    expectWithin(point.f0Median, 200, 1);
    expect([point.snrDb, point.f0Sd, point.f0Slope, point.jitterPercent]).toEqual([NaN, NaN, NaN, NaN]);
  });

  it.each([0, 1, 500])('in %d samples', (length) => {
    expect(measureVoice(mono(new Random(1).noise(length))).rows[0].cppsDb).toBeNaN();
  });
});

describe('the numerical parts', () => {
  it('select the median', () => {
    const values = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1, maxLength: 40 });
    const isMedian = (list) => selectMedian(Float32Array.from(list)) === list.sort((a, b) => a - b)[list.length >> 1];
    return fc.assert(fc.property(values, isMedian), { seed: 1 });
  });

  it('find real and complex roots', () => {
    // (z² + 0.81)(z − 0.5)(z + 0.2)
    const { re, im } = polynomialRoots(Float64Array.of(1, -0.3, 0.71, -0.243, -0.081));
    const roots = re.map((x, at) => [x, im[at]].map((part) => Math.round(1e6 * part) / 1e6 + 0).join());
    expect(roots.sort()).toEqual(['-0.2,0', '0,-0.9', '0,0.9', '0.5,0']);
  });
});
