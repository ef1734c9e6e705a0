import { describe, expect, it } from 'vitest';
import { drawScene, simulate } from '../../sim/index.ts';
import { checkTemplate } from '../../sim/scene/draw.ts';
import { planScene } from '../../sim/scene/plan.ts';
import { decibels, tone, totalPower } from './support.ts';

const TEMPLATE = {
  array: { oneOf: ['line:2x0.05', 'ami'] },
  seconds: 1,
  room: { size: [{ from: 3, to: 9 }, 5, 3], rt60: { from: 0.2, to: 0.3 } },
  noises: [{ snrDb: { from: -5, to: 15 } }],
};
const items = (template, length) => Array.from({ length }, (_, index) => drawScene(template, index));

describe('drawScene', () => {
  it('draws evenly and independently', () => {
    const drawn = items(TEMPLATE, 400).map((item) => item.drawn);
    const [sides, snrs] = [
      drawn.map((each) => (each['room.size[0]'] - 3) / 6),
      drawn.map((each) => (each['noises[0].snrDb'] + 5) / 20),
    ];
    // Kolmogorov's 1 % bound, and three deviations of a correlation.
    for (const shares of [sides, snrs]) {
      expect(
        Math.max(...shares.toSorted((a, b) => a - b).map((share, rank) => Math.abs(share - rank / 400))),
      ).toBeLessThan(1.63 / 20);
    }
    expect(
      Math.abs(sides.reduce((sum, side, at) => sum + (12 * (side - 0.5) * (snrs[at] - 0.5)) / 400, 0)),
    ).toBeLessThan(3 / 20);
    expect(Math.abs(drawn.filter(({ array }) => array === 'ami').length - 200)).toBeLessThan(30);
    expect(new Set(drawn.map(({ seed }) => seed)).size).toBe(400);
  });

  it('renders what it reports, which depends on the seed and the index but on no other field', () => {
    const { scene, drawn } = drawScene(TEMPLATE, 7);
    const { speech, noise, room } = simulate(scene);
    expect(decibels(totalPower(speech) / totalPower(noise))).toBeCloseTo(drawn['noises[0].snrDb'], 3);
    expect(room.size[0]).toBe(drawn['room.size[0]']);
    expect(drawScene({ overlap: { from: 0, to: 1 }, ...TEMPLATE }, 7).drawn).toMatchObject(drawn);
    expect(drawScene({ ...TEMPLATE, seed: 2 }, 7).drawn['room.rt60']).not.toBe(drawn['room.rt60']);
  });

  it('draws again where a talker would stand outside the room, and gives no two the same speech', () => {
    const speech = { oneOf: [tone(100, 1).speech, tone(200, 1).speech] };
    const talkers = [{ speech, azimuthDeg: { from: 0, to: 360 }, distance: { from: 1, to: 6 } }, { speech }];
    for (const { scene } of items({ ...TEMPLATE, talkers }, 30)) {
      expect(() => planScene(scene)).not.toThrow();
      expect(scene.talkers[0].speech.channels[0]).not.toBe(scene.talkers[1].speech.channels[0]);
    }
  });

  it.each([
    [{ noises: [{ snrDb: { from: 0, to: 121 } }] }, /noises\[0\].snrDb must be a number from -60 to 120/],
    [{ seconds: { from: 1, to: 3600 }, array: 'ami' }, /too large/],
    [{ seconds: { from: 2, to: 1 } }, /seconds must be a range/],
    [{ seconds: { oneOf: [] } }, /seconds must be a choice/],
    [{ seconds: { min: 1, max: 2 } }, /seconds must be a number/],
    [{ talkers: [{ distance: { from: 20, to: 30 } }] }, /None of 200 draws.*outside the room/],
  ])('refuses a template that is wrong or reaches past a limit (%#)', (fault, message) => {
    const template = { ...TEMPLATE, ...fault };
    expect(() => checkTemplate(template) && drawScene(template, 0)).toThrow(message);
  });
});
