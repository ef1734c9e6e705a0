import { describe, expect, it } from 'vitest';
import { diffuseCoherence, namedArray } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { segmentalSnr } from '../../src/metrics/index.ts';
import { crossSpectrum, decibels, power, responseAt, tone, totalPower } from './support.ts';

const noiseOf = (noise, array = 'line:3x0.06', seconds = 8) =>
  simulate({ array, seconds, noises: [noise] }).noise.channels;

/** The RMS distance of two channels' coherence from a function of frequency. */
function coherenceError(first, second, expected) {
  const [cross, a, b] = [crossSpectrum(first, second), crossSpectrum(first), crossSpectrum(second)];
  const errors = cross.map((value, bin) => value / Math.sqrt(a[bin] * b[bin]) - expected(31.25 * bin));
  return Math.sqrt(power(errors.subarray(4, 224)));
}

describe('noise fields', () => {
  const recording = { sampleRate: 24000, channels: [new Float32Array(240_000), new Random(1).noise(240_000)] };

  it.each([
    ['spherical', { kind: 'white' }, 'line:3x0.06', 0.04],
    ['cylindrical', { kind: 'pink' }, 'ring:5x0.1', 0.04],
    ['spherical', { kind: 'babble' }, 'kinect-v1', 0.06],
    ['spherical', { recording }, 'line:3x0.9', 0.04],
  ])('have the coherence of a %s field (%#)', (field, sound, name, tolerance) => {
    const channels = noiseOf({ field, ...sound }, name);
    for (const other of [1, 2]) {
      const expected = (hz) => diffuseCoherence(namedArray(name), hz, field)[0][other];
      expect(coherenceError(channels[0], channels[other], expected)).toBeLessThan(tolerance);
    }
  });

  it('are independent for the microphones’ own noise, and a pure delay for a point', () => {
    const sensor = noiseOf({ field: 'sensor' });
    expect(coherenceError(sensor[0], sensor[1], () => 0)).toBeLessThan(0.04);
    const point = noiseOf({ azimuthDeg: 0 });
    expect(coherenceError(point[0], point[1], (hz) => Math.cos((2 * Math.PI * hz * 0.06) / 343))).toBeLessThan(0.01);
  });

  it.each([
    ['white', 0],
    ['pink', 6],
    ['speech-shaped', 15.6],
  ])('of the kind %s fall by %f dB from 1 to 4 kHz', (kind, fallDb) => {
    const spectrum = crossSpectrum(noiseOf({ kind })[1]);
    const around = (bin) => spectrum.subarray(bin - 2, bin + 3).reduce((sum, value) => sum + value);
    expect(Math.abs(decibels(around(32) / around(128)) - fallDb)).toBeLessThan(0.6);
  });

  it.each([{ field: 'diffuse' }, { field: 'point' }])('are steady from the first sample to the last: %j', (noise) => {
    const [samples] = simulate({ array: 'line:2x0.1', seconds: 1, room: {}, noises: [noise] }).noise.channels;
    for (const edge of [samples.subarray(0, 400), samples.subarray(-400)]) {
      expect(Math.abs(decibels(power(edge) / power(samples)))).toBeLessThan(1);
    }
  });
});

describe('mixing', () => {
  const scene = { array: 'ring:4x0.05', seconds: 2, room: { rt60: 0.3 } };

  it('meets a plain SNR over all microphones, with parts that add up and stay within full scale', () => {
    const { mixture, speech, noise } = simulate({ ...scene, noises: [{ kind: 'talker', snrDb: -20 }] });
    expect(decibels(totalPower(speech) / totalPower(noise))).toBeCloseTo(-20, 3);
    const rest = mixture.channels[3].map(
      (value, index) => value - speech.channels[3][index] - noise.channels[3][index],
    );
    expect(power(rest)).toBeLessThan(1e-14);
    expect(mixture.channels.every((samples) => samples.every((value) => Math.abs(value) < 1))).toBe(true);
  });

  it('meets a segmental SNR at microphone 0', () => {
    const { mixture, speech } = simulate({ ...scene, noises: [{ snrDb: -5, snrMeasure: 'segmental' }] });
    expect(segmentalSnr(speech.channels[0], mixture.channels[0], 16000)).toBeCloseTo(-5, 2);
  });
});

describe('microphone errors', () => {
  /** The deviations of 64 microphones from their design, for a tone. */
  function deviations(microphoneErrors, hz) {
    const scene = { array: 'grid:8x8x0.02', talkers: [{ ...tone(hz, 0.25), distance: 2 }] };
    const [built, designed] = [{ ...scene, microphoneErrors }, scene].map((each) =>
      simulate(each).speech.channels.map((samples) => responseAt(samples.subarray(1600, 3200), hz, 16000)),
    );
    const rms = (error) => Math.sqrt(power(built.map((each, index) => error(each, designed[index]))));
    return {
      gainDb: rms((a, b) => 2 * decibels(a.gain / b.gain)),
      phaseDeg: rms((a, b) => (Math.asin(Math.sin(a.phase - b.phase)) * 180) / Math.PI),
    };
  }

  it.each([200, 3000])('have their deviations at %i Hz', (hz) => {
    const { gainDb, phaseDeg } = deviations({ gainDb: 2, phaseDeg: 10 }, hz);
    expect(Math.abs(gainDb / 2 - 1)).toBeLessThan(0.2);
    expect(Math.abs(phaseDeg / 10 - 1)).toBeLessThan(0.2);
    expect(Math.abs(deviations({ position: 0.002 }, hz).phaseDeg / ((360 * hz * 0.002) / 343) - 1)).toBeLessThan(0.2);
  });
});
