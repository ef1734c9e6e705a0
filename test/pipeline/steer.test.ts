import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { Enhancer } from '../../src/pipeline/enhance.ts';
import { add, between, RATE, snrDb } from '../support/signals.ts';

const [first, second] = [70, 200].map((azimuthDeg, seed) =>
  simulate({
    array: 'ring:6x0.15',
    seconds: 8,
    seed: seed + 1,
    talkers: [{ azimuthDeg, distance: 100 }],
    noises: [{ field: 'sensor', snrDb: 30 }],
  }),
);
const both = first.mixture.channels.map((samples, channel) => add(samples, second.mixture.channels[channel]));
const format = { sampleRate: RATE, channelCount: 6, array: first.array };

describe('a running Enhancer', () => {
  it.each([
    ['mvdr', 8],
    ['delay-and-sum', 2],
  ])('turns its %s beam from one talker to another', (beamformer, leastGainDb) => {
    const enhancer = new Enhancer({ ...format, beamformer, beamOnly: true, azimuthDeg: 70 });
    const parts = [];
    const collect = (samples) => parts.push(...samples);
    enhancer.push(
      both.map((samples) => between(samples, 0, 4)),
      collect,
    );
    enhancer.steer({ azimuthDeg: 200 });
    enhancer.push(
      both.map((samples) => between(samples, 4)),
      collect,
    );
    enhancer.flush(collect);
    const snrOf = (samples, { speech }, from, to) =>
      snrDb(between(speech.channels[0], from, to), between(samples, from, to));
    const gainDb = (...rest) => snrOf(Float32Array.from(parts), ...rest) - snrOf(both[0], ...rest);
    expect(gainDb(first, 2, 3.9)).toBeGreaterThan(leastGainDb);
    expect(gainDb(second, 4.5, 8)).toBeGreaterThan(leastGainDb);
  });

  it('says why it cannot be turned', () => {
    const turned = (options, direction) => () => new Enhancer({ ...format, ...options }).steer(direction);
    expect(turned({ array: undefined }, { azimuthDeg: 0 })).toThrow(/give the array/);
    expect(turned({ live: false }, { azimuthDeg: 0 })).toThrow(/Only a live beam/);
    expect(turned({}, 90)).toThrow(/azimuthDeg: 90/);
    expect(turned({}, { azimuthDeg: NaN })).toThrow(/azimuth in degrees/);
  });
});
