import { describe, expect, it } from 'vitest';
import { SPEED_OF_SOUND } from '../../arrays/index.ts';
import { impulseResponses, simulate } from '../../sim/index.ts';
import { airAbsorption, MATERIALS } from '../../sim/room/materials.ts';
import { decibels, power, responseAt } from './support.ts';

const array = { microphones: [[0, 0, 0]] };
const respond = (room, position = [4.3, 3.4, 1.6]) =>
  impulseResponses({ array, room: { arrayPosition: [2.4, 2.1, 1.2], ...room }, talkers: [{ position }] }).channels[0];

describe('walls of materials', () => {
  it('reflect in each octave what they do not absorb', () => {
    const room = { air: false, materials: { walls: 'open', floor: 'open', ceiling: 'open', west: 'heavy-curtain' } };
    const reflection = respond({ ...room, size: [20, 5, 3], arrayPosition: [8, 2, 1] }, [10, 2, 1]).subarray(400);
    [125, 250, 500, 1000, 2000, 4000].forEach((hz, band) => {
      expect((18 * responseAt(reflection, hz, 16000).gain) ** 2).toBeCloseTo(1 - MATERIALS['heavy-curtain'][band], 1.3);
    });
  });

  it('are plain walls when all octaves are alike', () => {
    const plain = respond({ absorption: 0.4 });
    const banded = respond({ materials: Array(7).fill(0.4), air: false });
    expect(decibels(power(plain.map((value, at) => value - banded[at])) / power(plain))).toBeLessThan(-100);
  });

  it('agree with pyroomacoustics', () => {
    // Measured with 0.10.1 at order 70: the mean power in each octave of four Hann windows of 128 ms, 64 ms apart.
    const theirsDb = {
      250: [-9.7, -15.1, -24.4, -29.3],
      500: [-12.5, -25.8, -36.2, -44.3],
      1000: [-14.1, -33.8, -47.3, -61.9],
      2000: [-13.9, -31.2, -51.3, -61.2],
      4000: [-13.4, -31.4, -42.5, -57.1],
    };
    const materials = {
      walls: 'wood-panel',
      east: 'heavy-curtain',
      north: 'heavy-curtain',
      floor: 'carpet',
      ceiling: 'acoustic-tiles',
    };
    const response = respond({ materials, air: false });
    const bins = Array.from({ length: 1024 }, (_, bin) => (bin * 16000) / 2048);
    for (const [centre, levelsDb] of Object.entries(theirsDb)) {
      const octave = bins.filter((hz) => Math.abs(Math.log2(hz / centre)) < 0.5);
      levelsDb.forEach((levelDb, part) => {
        const windowed = response
          .slice(1024 * part, 1024 * part + 2048)
          .map((x, at) => x * Math.sin((Math.PI * at) / 2048) ** 2);
        expect(
          Math.abs(decibels(power(octave.map((hz) => responseAt(windowed, hz, 16000).gain))) - levelDb),
        ).toBeLessThan(0.6);
      });
    }
  });

  it.each([
    [{ materials: 'velvet' }, /room.materials.walls must be one of concrete, tiles/],
    [{ materials: { walls: 'brick', floor: 'carpet' } }, /room.materials needs ceiling/],
    [{ materials: 'brick', rt60: 0.5 }, /both rt60 and materials/],
    [{ materials: 'tiles', size: [2, 2, 2] }, /too large.*let the walls absorb more/],
  ])('are refused at once where they cannot be built (%#)', (room, message) => {
    expect(() => simulate({ array: 'ami', room })).toThrow(message);
  });
});

describe('air', () => {
  it("absorbs what the standard's table gives for 20 °C and 50 %", () => {
    const dbPerKilometre = (hz) => 1000 * decibels(Math.exp(airAbsorption(hz, 50)));
    // The table's octaves are at exact powers of 10 ** 0.3.
    for (const [step, loss] of [
      [-3, 0.445],
      [0, 4.66],
      [2, 29.4],
      [3, 104],
    ]) {
      expect(dbPerKilometre(1000 * 10 ** (0.3 * step)) / loss).toBeCloseTo(1, 1.7);
    }
  });

  it('weakens the direct path and a reflection by their lengths', () => {
    const absorption = { west: 0, east: 1, south: 1, north: 1, floor: 1, ceiling: 1 };
    const response = respond({ size: [100, 5, 3], arrayPosition: [30, 2, 1], absorption, air: true }, [80, 2, 1]);
    for (const metres of [50, 110]) {
      const arrival = Math.round((16000 * metres) / SPEED_OF_SOUND);
      const { gain } = responseAt(response.subarray(arrival - 400, arrival + 400), 4000, 16000);
      expect(decibels((gain * metres) ** 2)).toBeCloseTo(-0.0297 * metres, 0.7);
    }
  });
});
