import { describe, expect, it } from 'vitest';
import { linearArray, presetArray } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { Locator, locate } from '../../src/pipeline/locate.ts';

const scene = (array, azimuthDeg, more = {}) =>
  simulate({ array, seconds: 3, talkers: [{ azimuthDeg }], noises: [{ field: 'sensor', snrDb: 20 }], ...more });
const { mixture, array } = scene('ring:6x0.05', 250);
const withChannels = (channels) => ({ ...mixture, channels });
const noise = (rms) => new Random(9).noise(mixture.channels[0].length, rms);

describe('locate', () => {
  it.each([8000, 44_100, 96_000])('finds the talker at %d Hz, with nothing to warn of', (sampleRate) => {
    const warnings = [];
    const audio = scene(array, 250, { sampleRate, seconds: 2 }).mixture;
    const { azimuthDeg } = locate(audio, { array, onWarning: (message) => warnings.push(message) });
    expect(Math.abs(azimuthDeg - 250)).toBeLessThan(1);
    expect(warnings).toEqual([]);
  });

  it("takes a device's raw channels, and names a faulty one by its place in the stream", () => {
    const warnings = [];
    const raw = scene('respeaker-usb', 120).mixture.channels;
    const stream = withChannels([noise(1), ...raw.with(1, noise(1)), noise(0)]);
    const found = locate(stream, { array: presetArray('respeaker-usb'), onWarning: (text) => warnings.push(text) });
    expect(Math.abs(found.azimuthDeg - 120)).toBeLessThan(2);
    expect(warnings).toEqual([expect.stringMatching(/^Channel 2 carries loud noise/)]);
  });

  it('is not misled by an inverted channel', () => {
    const { channels } = scene('ring:4x0.04', 250).mixture;
    const audio = withChannels(
      channels.with(
        1,
        channels[1].map((value) => -value),
      ),
    );
    expect(Math.abs(locate(audio, { array: scene('ring:4x0.04', 0).array }).azimuthDeg - 250)).toBeLessThan(2);
  });

  it('finds a talker at broadside with no noise, where all channels are equal', () => {
    const { array: line, dry } = scene('line:4x0.05', 90);
    expect(locate(withChannels(Array(4).fill(dry.channels[0])), { array: line }).azimuthDeg).toBeCloseTo(90, 0);
  });

  it('warns of positions that do not fit', () => {
    const warnings = [];
    const shuffled = withChannels([0, 3, 1, 4, 2, 5].map((channel) => mixture.channels[channel]));
    locate(shuffled, { array, onWarning: (message) => warnings.push(message) });
    expect(warnings).toEqual([expect.stringMatching(/positions do not fit/)]);
  });

  it('gives the same over a stream, whether or not it is followed over time', () => {
    const locator = new Locator({ sampleRate: 16_000, channelCount: 6, array });
    const times = [];
    for (let start = 0; start < 48_000; start += 128) {
      locator.push(
        mixture.channels.map((samples) => samples.subarray(start, start + 128)),
        ({ time }) => times.push(time),
      );
    }
    locator.flush();
    expect(locator.result()).toEqual(locate(mixture, { array }));
    expect(times.length).toBeGreaterThanOrEqual(11);
  });

  it('lists everyone, and says who speaks as they speak', () => {
    const talkers = [40, 200, 110].map((azimuthDeg) => ({ azimuthDeg, distance: 5 }));
    const frames = [];
    const found = locate(scene(array, 0, { seconds: 12, turnSeconds: 3, talkers }).mixture, { array }, (frame) =>
      frames.push(frame),
    );
    expect(found.talkers).toMatchObject(
      talkers.map(({ azimuthDeg }, talker) => ({ talker, azimuthDeg: expect.closeTo(azimuthDeg, -0.7) })),
    );
    for (const turn of [0, 1, 2, 3]) {
      const late = frames.filter(({ time }) => time > 3 * turn + 1.5 && time < 3 * turn + 3);
      expect(new Set(late.flatMap((frame) => frame.talkers.map(({ talker }) => talker)))).toEqual(new Set([turn % 3]));
    }
  });

  it('takes a fan for no talker', () => {
    const { noise } = scene(array, 0, {
      noises: [
        { kind: 'pink', azimuthDeg: 100, snrDb: 0 },
        { field: 'sensor', snrDb: 30 },
      ],
    });
    const speaking = [];
    locate(noise, { array }, ({ talkers }) => speaking.push(...talkers));
    expect(speaking).toEqual([]);
  });

  it('says why it cannot answer', () => {
    expect(() => locate(mixture, {})).toThrow(/give the array/);
    expect(() => locate(mixture, { array: linearArray({ count: 6, spacing: 0.9 }) })).toThrow(/within 4 m.*4.5 m wide/);
    expect(() => locate(mixture, { array, method: 'gcc' })).toThrow(/talker, srp-phat, music/);
    expect(() => locate(withChannels(Array(6).fill(noise(0))), { array })).toThrow(/fewer than two/);
    expect(() => locate(withChannels([noise(1)]), { array: { microphones: [[0, 0, 0]] } })).toThrow(/at least 2/);
  });
});
