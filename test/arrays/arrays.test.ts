import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  aperture,
  arrivalDelays,
  customArray,
  diffuseCoherence,
  directionTo,
  isArrayName,
  linearArray,
  namedArray,
  PRESET_NAMES,
  presetArray,
  SPEED_OF_SOUND,
  steeringVector,
  unitVector,
} from '../../arrays/index.ts';

const SQUARE_MM = [
  [-32, 0],
  [0, -32],
  [32, 0],
  [0, 32],
];

describe('customArray', () => {
  it('honours a stated unit', () => {
    expect(customArray({ microphones: SQUARE_MM, unit: 'mm' }).microphones[1]).toEqual([0, -0.032, 0]);
    expect(aperture(namedArray('line:2x2in'))).toBeCloseTo(0.0508, 9);
  });

  it.each([
    [{ microphones: SQUARE_MM }, /64 m wide.*millimetres/],
    [{ microphones: SQUARE_MM.map(([x, y]) => [x / 10, y / 10]) }, /centimetres/],
    [{ microphones: SQUARE_MM, unit: 'm' }, /limit is 20 m/],
    [{ microphones: [0, 1, 2, 1].map((index) => SQUARE_MM[index]), unit: 'mm' }, /1 and 3 are at the same point/],
    [{ microphones: SQUARE_MM, unit: 'constructor' }, /m, cm, mm, in/],
    [{ microphones: [[0, Number.NaN]] }, /Microphone 0 needs numbers/],
    [{ microphones: [] }, /1 to 128/],
    [{ microphones: SQUARE_MM, unit: 'mm', channels: [0, 1, 1, 2] }, /4 different whole numbers/],
    ['kinect-v1', /Expected an array as/],
  ])('refuses %j', (description, message) => {
    expect(() => customArray(description)).toThrow(message);
  });

  it('passes its own results unchanged, however wide', () => {
    for (const name of [...PRESET_NAMES, 'line:3x2m']) expect(customArray(namedArray(name))).toEqual(namedArray(name));
  });
});

describe('namedArray', () => {
  it('builds each shape', () => {
    expect(namedArray('line:3x0.05').microphones.map(([x]) => x)).toEqual([-0.05, 0, 0.05]);
    expect(namedArray('Ring:4x46mm').microphones[1]).toEqual([0, 0.046, 0]);
    expect(namedArray('grid:3x2x0.04').microphones[3]).toEqual([-0.04, 0.02, 0]);
    expect(Math.hypot(...namedArray('spiral:16x0.1').microphones[15])).toBeCloseTo(0.1, 9);
  });

  it.each([
    ['line:4', /line:COUNTxSPACING/],
    ['line:4x0,05', /such as 0.05/],
    ['line:4x50', /millimetres/],
    ['ring:1e9x0.1', /1 to 128/],
    ['grid:2.5x2x0.1', /1 to 128/],
    ['kinect', /kinect-v1/],
  ])('refuses %s', (text, message) => {
    expect(() => namedArray(text)).toThrow(message);
  });

  it('tells names from files', () => {
    expect(['AMI', 'line:4', 'line.json', 'c:\\line.csv'].map(isArrayName)).toEqual([true, true, false, false]);
  });

  it('carries a device’s channel map', () => {
    expect(presetArray('respeaker-usb')).toMatchObject({ channels: [1, 2, 3, 4], streamChannelCount: 6 });
  });
});

describe('steering', () => {
  const pair = linearArray({ count: 2, spacing: 0.1 });

  it('lets sound from +x reach the +x microphone first', () => {
    expect(arrivalDelays(pair, { azimuthDeg: 0 })[1]).toBeCloseTo(-0.1 / SPEED_OF_SOUND, 12);
    expect(arrivalDelays(pair, { azimuthDeg: 180, elevationDeg: 60 })[1]).toBeCloseTo(0.05 / SPEED_OF_SOUND, 12);
  });

  it('weakens a near source as 1/r, and advances the nearer microphone’s phase', () => {
    const { re, im } = steeringVector(pair, { azimuthDeg: 0, distance: 0.15 }, SPEED_OF_SOUND / 0.4);
    expect([re[1], im[1]]).toEqual([expect.closeTo(0, 9), expect.closeTo(2, 9)]);
  });

  it('turns a far source into a plane wave, and a direction into itself', async () => {
    const array = presetArray('matrix-voice');
    const directions = fc.record({
      azimuthDeg: fc.integer({ min: 1, max: 359 }),
      elevationDeg: fc.integer({ min: -89, max: 89 }),
    });
    const holds = (direction) => {
      const near = arrivalDelays(array, { ...direction, distance: 1e4 });
      expect([...arrivalDelays(array, direction)]).toEqual([...near].map((delay) => expect.closeTo(delay, 8)));
      const found = directionTo([0, 0, 0], unitVector(direction));
      expect(found.azimuthDeg).toBeCloseTo(direction.azimuthDeg, 6);
      expect(found.elevationDeg).toBeCloseTo(direction.elevationDeg, 6);
    };
    await fc.assert(fc.property(directions, holds), { seed: 1 });
  });

  it('has the coherence of sin(x)/x and of J0', () => {
    const at = (x, field) => diffuseCoherence(pair, (x * SPEED_OF_SOUND) / (2 * Math.PI * 0.1), field)[0][1];
    expect(at(Math.PI / 2)).toBeCloseTo(2 / Math.PI, 12);
    expect(at(1, 'cylindrical')).toBeCloseTo(0.7651976865579666, 12);
    expect(at(100, 'cylindrical')).toBeCloseTo(0.0199858503042231, 12);
  });
});
