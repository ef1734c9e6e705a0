import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SPEED_OF_SOUND } from '../../arrays/index.ts';
import { impulseResponses, measureRt60, simulate } from '../../sim/index.ts';
import { rt60Range } from '../../sim/room/decay.ts';
import { decibels, power, responseAt, tone } from './support.ts';

const ONE = { microphones: [[0, 0, 0]] };

describe('the direct path', () => {
  it('arrives at distance over speed and falls as 1/r', async () => {
    const holds = (distance, sampleRate) => {
      const [response] = impulseResponses({ array: ONE, sampleRate, talkers: [{ distance }] }).channels;
      for (const hz of [100, 1000, 0.4 * sampleRate]) {
        const { gain, phase } = responseAt(response, hz, sampleRate);
        expect(gain * distance).toBeCloseTo(1, 1);
        expect(Math.cos(phase + (2 * Math.PI * hz * distance) / SPEED_OF_SOUND)).toBeCloseTo(1, 4);
      }
    };
    const distances = fc.double({ min: 1, max: 30, noNaN: true });
    await fc.assert(fc.property(distances, fc.constantFrom(8000, 16000, 44100), holds), { seed: 1, numRuns: 30 });
  });

  it('comes first in a room, and a lone wall adds its mirror image', () => {
    const sample = SPEED_OF_SOUND / 16000;
    const absorption = { west: 0.36, east: 1, south: 1, north: 1, floor: 1, ceiling: 1 };
    const room = { absorption, arrayPosition: [50 * sample, 2, 1] };
    const [response] = impulseResponses({
      array: ONE,
      room,
      talkers: [{ azimuthDeg: 0, distance: 100 * sample }],
    }).channels;
    expect(power(response.subarray(0, 100))).toBeLessThan(1e-10);
    expect(response[100] * 100 * sample).toBeCloseTo(1, 4);
    expect(response[200] * 200 * sample).toBeCloseTo(0.8, 1);
    expect(power(response.subarray(600))).toBeLessThan(1e-9);
  });
});

describe('reverberation', () => {
  it('is measured rightly on an exponential decay', () => {
    const decay = Float32Array.from({ length: 16000 }, (_, index) => 10 ** ((-3 * index) / 8000));
    expect(measureRt60(decay, 16000)).toBeCloseTo(0.5, 4);
  });

  it.each([
    ['a room', [6, 5, 3], 0.5],
    ['a dead room', [6, 5, 3], 0.13],
    ['a cube', [3, 3, 3], 0.4],
    ['a corridor', [20, 2, 2.5], 0.6],
    ['a low office', [15, 12, 2.8], 0.8],
    ['a hall', [30, 20, 10], 2],
    ['a car', [2, 1.5, 1.2], 0.08],
  ])('has the RT60 that was asked, at every microphone of %s', (_, size, rt60) => {
    for (const response of impulseResponses({ array: 'ring:6x0.1', room: { size, rt60 } }).channels) {
      expect(Math.abs(measureRt60(response, 16000) / rt60 - 1)).toBeLessThan(0.1);
    }
  });

  it('has it in rooms of any proportions', async () => {
    const metres = (min, max) => fc.integer({ min: 10 * min, max: 10 * max }).map((tenths) => tenths / 10);
    const holds = (size, timesShortest) => {
      const rt60 = timesShortest * (rt60Range(size)[0] + 0.01);
      for (const response of impulseResponses({ array: 'ring:6x0.05', room: { size, rt60 } }).channels) {
        expect(Math.abs(measureRt60(response, 16000) / rt60 - 1)).toBeLessThan(0.1);
      }
    };
    const sizes = fc.tuple(metres(2.5, 30), metres(2.5, 20), metres(2.3, 9));
    await fc.assert(fc.property(sizes, fc.integer({ min: 1, max: 5 }), holds), { seed: 1, numRuns: 25 });
  });

  it('agrees with pyroomacoustics', () => {
    // Measured with pyroomacoustics 0.10.1 at order 80, without its delay of 40 samples. The figures are of the
    // first difference, since the two high-pass filters differ: the twelve largest, and the energy of every 50 ms.
    const taps = {
      108: 0.427,
      109: -0.428,
      168: 0.281,
      169: -0.234,
      183: 0.155,
      184: -0.195,
      229: -0.157,
      271: 0.26,
      272: -0.17,
      300: 0.153,
      357: -0.15,
      377: -0.174,
    };
    const energiesDb = [2.23, -5.84, -14, -21.3, -27.23, -32.8, -38.91, -46.74];
    const absorption = { west: 0.2, east: 0.35, south: 0.15, north: 0.4, floor: 0.1, ceiling: 0.5 };
    const room = { size: [6, 5, 3], absorption, arrayPosition: [2.4, 2.1, 1.2] };
    const [response] = impulseResponses({ array: ONE, room, talkers: [{ position: [4.3, 3.4, 1.6] }] }).channels;
    const steps = response.subarray(1).map((value, index) => value - response[index]);
    for (const [index, value] of Object.entries(taps)) expect(Math.abs(steps[index] - value)).toBeLessThan(0.008);
    energiesDb.forEach((energyDb, part) => {
      expect(Math.abs(decibels(800 * power(steps.subarray(800 * part, 800 * part + 800))) - energyDb)).toBeLessThan(
        0.2,
      );
    });
  });
});

describe('a talker who moves', () => {
  it('has the Doppler shift in the sound and in the true pitch, and grows as 1/r', () => {
    const path = [{ position: [25, 0, 0] }, { position: [5, 0, 0] }];
    const { speech, pitch, talkers } = simulate({ array: ONE, talkers: [{ ...tone(400, 2), path }] });
    const shifted = 400 / (1 - 10 / SPEED_OF_SOUND);
    expect(pitch.f0[100]).toBeCloseTo(shifted, 1);
    const middle = speech.channels[0].subarray(15200, 16800);
    const distance = 15 / (1 - 10 / SPEED_OF_SOUND);
    expect(((responseAt(middle, shifted, 16000).gain / 800) * distance) / 0.1).toBeCloseTo(1, 1);
    expect(talkers[0].directions[10]).toMatchObject({ time: 1, azimuthDeg: 0, distance: 15 });
  });

  it('has as much echo as one who stands still', () => {
    const echo = (talker) => {
      const { speech, dry, gain } = simulate({ array: ONE, seconds: 4, room: { absorption: 0.3 }, talkers: [talker] });
      return power(speech.channels[0].map((value, index) => value - dry.channels[0][index])) / gain ** 2;
    };
    const still = [30, 50, 70, 90].reduce((sum, azimuthDeg) => sum + echo({ azimuthDeg }) / 4, 0);
    expect(Math.abs(decibels(echo({ path: [{ azimuthDeg: 20 }, { azimuthDeg: 100 }] }) / still))).toBeLessThan(1.5);
  });
});

it('plays measured responses at their own level and delay, whatever their rate', () => {
  const channels = [480, 510].map((delay) => new Float32Array(2400).fill(0.5, delay, delay + 1));
  const talker = { ...tone(200, 1), rir: { sampleRate: 48000, channels } };
  const { speech, pitch } = simulate({ array: 'line:2x0.3', talkers: [talker] });
  const [source] = talker.speech.channels;
  expect(speech.channels[0][4020 + 160]).toBeCloseTo(0.5 * source[4020], 3);
  expect(speech.channels[1][4020 + 170]).toBeCloseTo(0.5 * source[4020], 3);
  expect([pitch.f0[0], pitch.f0[2]]).toEqual([0, 200]);
});
