import FFT from 'fft.js';
import { describe, expect, it } from 'vitest';
import { customArray, namedArray, SPEED_OF_SOUND, unitVector } from '../../arrays/index.ts';
import { diffuseCovariance, planeWaves } from '../../sim/device/fields.ts';
import { legendreSum, sphereSeries } from '../../sim/device/sphere.ts';
import { transducersOf } from '../../sim/device/transducer.ts';
import { impulseResponses, measureLayout, simulate } from '../../sim/index.ts';
import { decibels, power, responseAt, tone } from './support.ts';

const ONE = { microphones: [[0, 0, 0]] };
const heard = (scene, hz) => impulseResponses(scene).channels.map((response) => responseAt(response, hz, 16000));
const cos = (degrees) => Math.cos((degrees * Math.PI) / 180);

describe('patterns', () => {
  it.each([
    ['cardioid', 0.5, 4.77],
    ['supercardioid', 0.366, 5.72],
    ['hypercardioid', 0.25, 6.02],
    ['figure-of-eight', 0, 4.77],
  ])('give a %s its gains and its directivity index', (pattern, omni, indexDb) => {
    const array = { ...ONE, pattern, facing: { azimuthDeg: 30 } };
    for (const offDeg of [0, 70, 180]) {
      const [{ gain }] = heard({ array, talkers: [{ azimuthDeg: 30 + offDeg, distance: 2 }] }, 1000);
      expect(2 * gain).toBeCloseTo(Math.abs(omni + (1 - omni) * cos(offDeg)), 2);
    }
    const { beams } = measureLayout(array, { azimuthDeg: 30, frequencies: [1000] });
    expect(beams['delay-and-sum'].directivityDb[0]).toBeCloseTo(indexDb, 1.7);
  });

  it('agree with pyroomacoustics in a room, for the talker and the microphone', () => {
    // Measured with 0.10.1 at order 70, on the first difference: the largest taps, and the energy of every 50 ms.
    const taps = { 227: -0.042, 229: 0.063, 415: 0.046, 416: -0.066, 434: 0.057, 493: -0.05, 529: -0.046 };
    const energiesDb = [-10.87, -15.51, -24.88, -32.12, -37.95, -45.15];
    const absorption = { west: 0.2, east: 0.35, south: 0.15, north: 0.4, floor: 0.1, ceiling: 0.5 };
    const [response] = impulseResponses({
      array: { ...ONE, pattern: 'hypercardioid', facing: { azimuthDeg: 250, elevationDeg: -30 } },
      room: { absorption, arrayPosition: [2.4, 2.1, 1.2] },
      talkers: [{ position: [4.3, 3.4, 1.6], pattern: 'cardioid', facing: { azimuthDeg: 100, elevationDeg: 20 } }],
    }).channels;
    const steps = response.subarray(1).map((value, index) => value - response[index]);
    for (const [index, value] of Object.entries(taps)) expect(Math.abs(steps[index] - value)).toBeLessThan(0.002);
    energiesDb.forEach((energyDb, part) => {
      expect(Math.abs(decibels(800 * power(steps.subarray(800 * part, 800 * part + 800))) - energyDb)).toBeLessThan(
        0.2,
      );
    });
  });

  it('let a talker face the microphones, and sound duller when turned away', () => {
    const gainDb = (facing, hz) =>
      decibels(
        (4 * heard({ array: ONE, talkers: [{ azimuthDeg: 0, distance: 4, pattern: 'speech', facing }] }, hz)[0].gain) **
          2,
      );
    expect(gainDb(undefined, 4000)).toBeCloseTo(0, 0.7);
    expect([250, 1000, 4000].map((hz) => Math.round(gainDb({ azimuthDeg: 0 }, hz)))).toEqual([-3, -7, -16]);
  });

  it('follow a talker who walks past', () => {
    const path = [{ position: [-3, 3, 0] }, { position: [3, 3, 0] }];
    const array = { ...ONE, pattern: 'cardioid', facing: { azimuthDeg: 0 } };
    const [cardioid, omni] = [array, ONE].map(
      (array) => simulate({ array, talkers: [{ ...tone(400, 2), path }] }).dry.channels[0],
    );
    const gainAt = (at) =>
      Math.sqrt(power(cardioid.subarray(at - 200, at + 200)) / power(omni.subarray(at - 200, at + 200)));
    expect([gainAt(400), gainAt(16000), gainAt(31600)]).toEqual(
      [135, 90, 45].map((deg) => expect.closeTo((1 + cos(deg)) / 2, 1.7)),
    );
  });
});

describe('a rigid sphere', () => {
  const radius = 0.05;
  const hzOf = (ka) => (ka * SPEED_OF_SOUND) / (2 * Math.PI * radius);
  const pair = `ring:2x${radius}+sphere`;

  it('delays low frequencies half as much again, doubles the pressure in front, and has a bright spot behind', () => {
    const [front, back] = heard({ array: pair, talkers: [{ azimuthDeg: 0, distance: 50 }] }, hzOf(0.15));
    expect(Math.sin(front.phase - back.phase) / Math.sin(3 * 0.15)).toBeCloseTo(1, 1.5);
    const gainAt = (ka, degrees) => Math.hypot(...legendreSum(sphereSeries(radius, hzOf(ka)), cos(degrees)));
    expect(gainAt(50, 0)).toBeCloseTo(2, 1.7);
    expect(gainAt(6, 180)).toBeGreaterThan(2.5 * gainAt(6, 157));
  });

  it('has the static limit 2ρ / (ρ − 1) − ρ ln(ρ / (ρ − 1)) in front of a near source', () => {
    expect(Math.hypot(...legendreSum(sphereSeries(radius, 0, 2 * radius), 1))).toBeCloseTo(4 - 2 * Math.LN2, 3);
  });

  it('shades a reflection as it shades a source at the image', () => {
    const array = `ring:5x${radius}+sphere`;
    const absorption = { west: 0, east: 1, south: 1, north: 1, floor: 1, ceiling: 1 };
    const room = { size: [20, 9, 3], absorption, arrayPosition: [8, 2, 1] };
    const reflected = impulseResponses({ array, room, talkers: [{ position: [9, 7, 1] }] }).channels;
    for (const hz of [1000, 3000, 6000]) {
      heard({ array, talkers: [{ position: [-17, 5, 0] }] }, hz).forEach(({ gain, phase }, channel) => {
        const found = responseAt(reflected[channel].slice().fill(0, 0, 600), hz, 16000);
        expect(Math.abs(found.gain - gain) * Math.hypot(17, 5)).toBeLessThan(0.08);
        expect(Math.cos(found.phase - phase)).toBeGreaterThan(0.99);
      });
    }
  });

  it('is refused where the microphones are not on one, or a talker is in it', () => {
    expect(() => namedArray('line:3x0.05+sphere')).toThrow(/equally far from the origin/);
    expect(() => simulate({ array: pair, talkers: [{ distance: 0.02 }] })).toThrow(/in or at the sphere/);
    expect(() => customArray({ ...ONE, pattern: 'shotgun' })).toThrow(/pattern is one of omni/);
  });
});

describe.each(['ring:3x0.04+cardioid', 'sphere:3x0.04'])('diffuse noise at %s', (name) => {
  const microphones = transducersOf(namedArray(name));
  const crossOf = ({ re, im }, j) => [re[0] * re[j] + im[0] * im[j], im[0] * re[j] - re[0] * im[j]];
  const meanOf = (pairs) => [0, 1].map((part) => pairs.reduce((sum, pair) => sum + pair[part], 0) / pairs.length);
  const entry = ({ re, im }, j) => [re[0][j], im?.[0][j] ?? 0];

  it('has the covariance of plane waves from all around', () => {
    const receive = planeWaves(microphones, 2500);
    const waves = Array.from({ length: 4000 }, (_, step) =>
      unitVector({ azimuthDeg: 137.508 * step, elevationDeg: (180 / Math.PI) * Math.asin((2 * step + 1) / 4000 - 1) }),
    ).map((towards) => receive(towards));
    for (const j of [0, 1]) {
      expect(entry(diffuseCovariance(microphones, 2500), j)).toEqual(
        meanOf(waves.map((wave) => crossOf(wave, j))).map((part) => expect.closeTo(part, 3)),
      );
    }
  });

  it.each(['spherical', 'cylindrical'])('is rendered with it, in a %s field', (field) => {
    const { channels } = simulate({ array: name, seconds: 8, noises: [{ field }] }).noise;
    const fft = new FFT(64);
    const frames = Array.from({ length: 2000 }, (_, frame) => {
      const spectra = channels.map((samples) => {
        const spectrum = fft.createComplexArray();
        fft.realTransform(spectrum, samples.slice(64 * frame, 64 * frame + 64));
        return spectrum;
      });
      return { re: spectra.map((spectrum) => spectrum[12]), im: spectra.map((spectrum) => spectrum[13]) };
    });
    const [[own], cross] = [0, 1].map((j) => meanOf(frames.map((frame) => crossOf(frame, j))));
    const wanted = diffuseCovariance(microphones, 1500, field);
    expect(cross.map((part) => part / own)).toEqual(
      entry(wanted, 1).map((part) => expect.closeTo(part / wanted.re[0][0], 1)),
    );
  });
});

it('turns and tilts an array, and gives directions along its own axes', () => {
  const scene = { seconds: 0.5, room: { absorption: 0.6 }, talkers: [{ azimuthDeg: 90, elevationDeg: 10 }] };
  const array = {
    microphones: [
      [-0.1, 0],
      [0.1, 0],
    ],
    pattern: 'cardioid',
    facing: { azimuthDeg: 0 },
  };
  const turned = simulate({ ...scene, array, arrayOrientation: { turnDeg: 90, tiltDeg: 30 } });
  const built = simulate({
    ...scene,
    array: {
      ...array,
      microphones: [-0.1, 0.1].map((x) => [0, x * cos(30), x / 2]),
      facing: { azimuthDeg: 90, elevationDeg: 30 },
    },
  });
  expect(power(turned.rir.channels[1].map((value, at) => value - built.rir.channels[1][at]))).toBeLessThan(1e-14);
  const { azimuthDeg, elevationDeg } = turned.talkers[0].direction;
  expect([cos(azimuthDeg), elevationDeg]).toEqual([expect.closeTo(1), expect.closeTo(-20)]);
});
