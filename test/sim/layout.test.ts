import { describe, expect, it } from 'vitest';
import { namedArray, PRESET_NAMES, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { beamPattern, compareLayouts, measureLayout, simulate } from '../../sim/index.ts';
import { directionErrorDeg } from '../../sim/layout/ambiguity.ts';
import { estimate, isClearlyAbove } from '../../sim/layout/interval.ts';
import { locate } from '../../src/pipeline/locate.ts';

const LINE = namedArray('line:10x0.05');
const HALF_WAVE_HZ = SPEED_OF_SOUND / 0.1;
const measure = (array, hz, options = {}) => measureLayout(array, { frequencies: [hz], ...options });

describe('a uniform line', () => {
  it('has the pattern sin(Nψ/2) / (N sin(ψ/2))', () => {
    const { gainsDb } = beamPattern(LINE, { azimuthDeg: 60, frequencies: [2000] });
    for (const azimuthDeg of [0, 45, 75, 130, 290]) {
      const half = (Math.PI * 2000 * 0.05 * (Math.cos((azimuthDeg * Math.PI) / 180) - 0.5)) / SPEED_OF_SOUND;
      expect(gainsDb[0][azimuthDeg]).toBeCloseTo(
        20 * Math.log10(Math.abs(Math.sin(10 * half) / Math.sin(half)) / 10),
        6,
      );
    }
  });

  it('has at half a wavelength a directivity of N, a width of 0.886 λ / Nd and side lobes at −13 dB', () => {
    const { directivityDb, whiteNoiseGainDb, beamWidthDeg, sideLobeDb } = measure(LINE, HALF_WAVE_HZ).beams[
      'delay-and-sum'
    ];
    expect([directivityDb[0], whiteNoiseGainDb[0]]).toEqual([expect.closeTo(10, 6), expect.closeTo(10, 6)]);
    expect(beamWidthDeg[0]).toBeCloseTo((0.886 * 0.2 * 180) / Math.PI, 0.7);
    expect(sideLobeDb[0]).toBeCloseTo(-12.97, 1);
  });

  it('has a mirror image, and grating lobes where the paths differ by a wavelength', () => {
    const { mirror, dimensions, beams } = measure(LINE, 2 * HALF_WAVE_HZ, { azimuthDeg: 60 });
    expect([dimensions, mirror.azimuthDeg]).toEqual([1, expect.closeTo(300)]);
    expect(beams['delay-and-sum'].ambiguousDeg[0].map(Math.round)).toEqual([120, 240]);
  });

  it('gets higher side lobes and less white-noise gain from microphone errors', () => {
    const { percentiles, sideLobeDb } = measure(LINE, HALF_WAVE_HZ, { microphoneErrors: { gainDb: 1, phaseDeg: 5 } })
      .beams['delay-and-sum'];
    expect(percentiles[95].sideLobeDb[0]).toBeGreaterThan(sideLobeDb[0] + 1);
    // Errors of variance σ² take 10 log(1 + σ²) from the white-noise gain.
    expect(percentiles[50].whiteNoiseGainDb[0]).toBeCloseTo(
      10 - 10 * Math.log10(1 + 0.9 * (0.115 ** 2 + 0.087 ** 2)),
      1,
    );
  });
});

describe('over all looks', () => {
  it('a line is as good as the same line turned, and cannot reject its mirror image', () => {
    const along = namedArray('line:4x0.02');
    const [first, turned] = [along, { microphones: along.microphones.map(([x]) => [0, x]) }].map(
      (array) => measure(array, 1000).overLooks,
    );
    expect([turned.directivityDb.mean, turned.directivityDb.worst]).toEqual(
      [first.directivityDb.mean, first.directivityDb.worst].map((value) => expect.closeTo(value, 3)),
    );
    expect(turned.bands.map(({ worst }) => worst)).toEqual(first.bands.map(({ worst }) => expect.closeTo(worst, 3)));
    expect(first.directivityDb.values[0]).toBeGreaterThan(first.directivityDb.values[9] + 4);
    expect(first.rejectionDb.values[9]).toBeCloseTo(0, 0.5);
  });

  it('one microphone gains nothing', () => {
    const { directivityDb, rejectionDb } = measure(namedArray('line:1x0.1'), 1000).overLooks;
    expect([directivityDb.mean, rejectionDb.worst]).toEqual([expect.closeTo(0), expect.closeTo(0)]);
  });

  it('errors cost what they cost in drawn arrays', () => {
    const frequencies = Array.from({ length: 13 }, (_, third) => 250 * 2 ** (third / 3));
    const options = {
      frequencies,
      azimuthRangeDeg: [20, 20],
      microphoneErrors: { gainDb: 1, phaseDeg: 5, position: 0.001 },
    };
    const { beams, overLooks } = measureLayout(namedArray('ring:6x0.03'), options);
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const drawn = mean(beams.superdirective.percentiles[50].directivityDb);
    expect(mean(beams.superdirective.directivityDb) - drawn).toBeGreaterThan(1);
    // The noise that leaks is skewed, so its median lies a little below its mean.
    expect(drawn - overLooks.directivityDb.mean).toSatisfy((excessDb) => excessDb > 0 && excessDb < 0.5);
  });
});

it.each(PRESET_NAMES)('finds no lobe on the nearly flat low patterns of %s', (name) => {
  for (const azimuthDeg of [0, 45, 90]) {
    const { ambiguousDeg, sideLobeDb } = measureLayout(namedArray(name), { azimuthDeg, frequencies: [63, 125, 250] })
      .beams['delay-and-sum'];
    expect([ambiguousDeg.flat(), sideLobeDb[0]]).toEqual([[], -Infinity]);
  }
});

it('gives a close pair the 6 dB of a hypercardioid, within the floor on white-noise gain', () => {
  const beam = (hz) => measure(namedArray('line:2x0.01'), hz, { azimuthDeg: 0 }).beams.superdirective;
  expect(beam(2500).directivityDb[0]).toBeCloseTo(5.9, 0.7);
  expect(beam(200).whiteNoiseGainDb[0]).toSatisfy((gainDb) => gainDb >= -10 && gainDb < -9.8);
});

it.each([
  ['line:10x0.05', 3430],
  ['line:2x0.1', 1715],
  ['grid:4x3x0.04', 4287.5],
  ['spiral:16x0.1', Infinity],
  ['line:1x0.1', Infinity],
])('finds the aliasing limit of %s', (name, hz) => {
  expect(measure(namedArray(name), 1000).aliasingHz).toBeCloseTo(hz, -1);
});

it('forgives a mirror image only where the geometry has one', () => {
  const error = (name) => directionErrorDeg(namedArray(name), { azimuthDeg: 62 }, { azimuthDeg: 300 });
  expect([error('line:4x0.05'), error('ring:4x0.05')]).toEqual([expect.closeTo(2), expect.closeTo(122)]);
  expect(measure(namedArray('ami'), 1000, { elevationDeg: 30 }).mirror.elevationDeg).toBeCloseTo(-30);
});

it('gives Student’s interval, and compares scene by scene', () => {
  const first = estimate([10, 20, 30, 40, 50]);
  expect([first.mean, first.margin]).toEqual([30, expect.closeTo(2.776 * Math.sqrt(50), 1)]);
  expect(isClearlyAbove(first, estimate([9, 19, 28, 39, 48]))).toBe(true);
  expect(isClearlyAbove(first, estimate([9, 21, 28, 41, 48]))).toBe(false);
});

it.each(PRESET_NAMES)('hears an off-axis talker where it is, through the channel map of %s', (name) => {
  const array = namedArray(name);
  const { mixture } = simulate({
    array,
    seconds: 1,
    talkers: [{ azimuthDeg: 37 }],
    noises: [{ field: 'sensor', snrDb: 30 }],
  });
  // The device's other channels carry something else.
  const other = mixture.channels[0].toReversed();
  const channels = Array.from(
    { length: array.streamChannelCount },
    (_, at) => mixture.channels[array.channels.indexOf(at)] ?? other,
  );
  expect(Math.abs(locate({ sampleRate: 16000, channels }, { array }).azimuthDeg - 37)).toBeLessThan(2);
});

it('measures about 10 log N of SNR gain in the microphones’ own noise', () => {
  const scene = { seconds: 3, noises: [{ field: 'sensor', snrDb: 0 }] };
  const [pair, ring] = compareLayouts(['line:2x0.05', 'ring:8x0.05'], { scene, trials: 4 });
  expect(Math.abs(pair.snrGainDb.mean - 3)).toBeLessThan(1.5);
  expect(Math.abs(ring.snrGainDb.mean - 9)).toBeLessThan(1.5);
  expect(isClearlyAbove(ring.estoi, pair.estoi)).toBe(true);
  expect(ring.directionErrorDeg.mean).toBeLessThan(2);
});
