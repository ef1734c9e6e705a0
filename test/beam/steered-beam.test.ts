import { describe, expect, it } from 'vitest';
import { arrivalDelays, diffuseCoherence, namedArray, steeringVector } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { SteeredBeam } from '../../src/beam/steered-beam.ts';
import { superdirectiveWeights } from '../../src/beam/superdirective.ts';
import { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { InverseStft, Stft, stftLayout } from '../../src/dsp/stft.ts';
import { describeContract } from '../support/contract.ts';

const RATE = 16_000;
const layout = stftLayout({ sampleRate: RATE, frameSeconds: 0.032, hopSeconds: 0.008, window: 'root-hann' });
const array = namedArray('ring:6x0.05');
const direction = { azimuthDeg: 130 };
const scene = (more) => simulate({ array, seconds: 4, talkers: [{ ...direction, distance: 30 }], ...more });
const white = scene({ noises: [{ field: 'sensor', snrDb: 5 }] });

const chain = (options, next) =>
  new Stft(
    layout,
    6,
    'covering',
    new SteeredBeam({ layout, channelCount: 6, ...options }, new InverseStft(layout, 1, next)),
  );

function beam(channels, options) {
  const output = [];
  const stage = chain(
    options,
    sink(([samples]) => output.push(...samples)),
  );
  stage.push(channels);
  stage.flush();
  return output;
}

function snrDb(output, clean, from = 0, to = clean.length / RATE) {
  let [signal, error] = [0, 0];
  for (let n = from * RATE; n < to * RATE; n++) {
    signal += clean[n] ** 2;
    error += (output[n] - clean[n]) ** 2;
  }
  return 10 * Math.log10(signal / error);
}

const gainDb = ({ mixture, speech }, options, ...span) =>
  snrDb(beam(mixture.channels, options), speech.channels[0], ...span) -
  snrDb(mixture.channels[0], speech.channels[0], ...span);

for (const [name, options] of Object.entries({ blind: {}, superdirective: { array, beamformer: 'superdirective' } })) {
  describeContract(`SteeredBeam, ${name}`, {
    build: (next) => chain(options, next),
    channels: white.mixture.channels.map((samples) => samples.subarray(RATE, 1.7 * RATE)),
    position: (index) => index,
  });
}

describe('a steered beam', () => {
  it.each([
    ['a given direction', { array, direction }],
    ['the direction finder', { array }],
    ['time differences', {}],
  ])('gains 10 log M against sensor noise, in time with microphone 0, steered by %s', (_, options) => {
    expect(Math.abs(gainDb(white, options, 1.5) - 10 * Math.log10(6))).toBeLessThan(0.6);
  });

  it('gains more against diffuse noise when it is superdirective', () => {
    const diffuse = scene({ noises: [{ kind: 'pink', snrDb: 0 }] });
    const plain = gainDb(diffuse, { array, direction });
    expect(gainDb(diffuse, { array, direction, beamformer: 'superdirective' })).toBeGreaterThan(plain + 2);
  });

  it.each(['delay-and-sum', 'superdirective'])(
    'as %s passes the talker with the first microphone dead',
    (beamformer) => {
      const { channels } = white.speech;
      const output = beam(channels.with(0, new Float32Array(channels[0].length)), { array, direction, beamformer });
      expect(snrDb(output, channels[1])).toBeGreaterThan(25);
    },
  );

  it.each([[{ array }], [{}]])('follows talkers who take turns', (options) => {
    const talkers = [130, 300].map((azimuthDeg) => ({ azimuthDeg, distance: 30 }));
    const turns = scene({ seconds: 6, talkers, noises: [{ field: 'sensor', snrDb: 10 }] });
    expect(gainDb(turns, options, 1.5, 3)).toBeGreaterThan(6.5);
    expect(gainDb(turns, options, 4.5, 6)).toBeGreaterThan(6.5);
  });

  it('turns without a click', () => {
    // Low noise moves the beam, and whatever comes out above 6 kHz is the beam's own making.
    const random = new Random(1);
    const tones = Array.from({ length: 40 }, () => [random.uniform(300, 3000), random.uniform(0, 7)]);
    const channels = [...arrivalDelays(array, direction)].map((delay) =>
      Float32Array.from(
        { length: RATE },
        (_, n) =>
          tones.reduce((sum, [hz, phase]) => sum + Math.sin(2 * Math.PI * hz * (n / RATE - delay) + phase), 0) *
          Math.min(1, n / 400) ** 3,
      ),
    );
    const output = beam(channels, { array }).slice(400, RATE - 600);
    let treble = output;
    for (let order = 0; order < 24; order++) treble = treble.slice(1).map((value, n) => (value - treble[n]) / 2);
    expect(Math.max(...treble) / Math.max(...output)).toBeLessThan(1e-3);
    expect(snrDb(beam(channels, { array }), channels[0], 0.75, 0.875)).toBeGreaterThan(20);
  });

  it('says when it needs the geometry', () => {
    expect(() => chain({ direction })).toThrow(/give the array/);
    expect(() => chain({ beamformer: 'superdirective' })).toThrow(/give the array/);
  });
});

describe('superdirective weights', () => {
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  it.each([-10, 0])('pass the talker unchanged, and use up a white-noise gain floor of %d dB', (floorDb) => {
    const frequencies = Array.from({ length: 11 }, (_, index) => 200 * 1.4 ** index);
    const weights = superdirectiveWeights(array, arrivalDelays(array, direction), frequencies, floorDb);
    const gainsDb = weights.map(({ re, im }, index) => {
      const steering = steeringVector(array, direction, frequencies[index]);
      expect(sum(re.map((_, m) => re[m] * steering.re[m] + im[m] * steering.im[m]))).toBeCloseTo(1, 3);
      return -10 * Math.log10(sum(re.map((_, m) => re[m] ** 2 + im[m] ** 2)));
    });
    expect(Math.min(...gainsDb)).toBeGreaterThan(floorDb - 0.01);
    expect(gainsDb[0]).toBeLessThan(floorDb + 0.2);
  });

  it('reach the directivity M² of a close pair at endfire', () => {
    const pair = namedArray('line:2x0.01');
    const [{ re, im }] = superdirectiveWeights(pair, arrivalDelays(pair, { azimuthDeg: 0 }), [1000], -40);
    const noise = sum(
      diffuseCoherence(pair, 1000).flatMap((row, a) => row.map((value, b) => value * (re[a] * re[b] + im[a] * im[b]))),
    );
    expect(1 / noise).toBeCloseTo(4, 1);
  });
});
