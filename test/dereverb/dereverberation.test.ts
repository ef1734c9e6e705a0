import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { Dereverberation } from '../../src/dereverb/dereverberation.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { siSdr } from '../../src/metrics/index.ts';
import { describeContract } from '../support/contract.ts';
import { layoutOf } from '../support/periodograms.ts';
import { audioOf, between, heldPitch, snrDb, throughStft, vowel } from '../support/signals.ts';

const MODES = [
  { mode: 'offline', layout: layoutOf({ frameSeconds: 0.064 }), lookAheadSeconds: 8 },
  { mode: 'live', layout: layoutOf({ hopSeconds: 0.008 }), lookAheadSeconds: 0 },
];
const array = 'ring:4x0.05';
const room = { rt60: 0.6 };
const echoing = simulate({ array, room, seconds: 8, talkers: [{ distance: 2 }], noises: [{ snrDb: 35 }] });

for (const lookAheadSeconds of [0, 0.3]) {
  const layout = layoutOf();
  describeContract(`Dereverberation, looking ${lookAheadSeconds} s ahead`, {
    build(next) {
      const stage = new Dereverberation({ layout, channelCount: 2, topHz: 2000, lookAheadSeconds, always: true }, next);
      return Object.assign(new Stft(layout, 2, 'covering', stage), { stage });
    },
    channels: echoing.mixture.channels.slice(0, 2).map((samples) => between(samples, 0, 1.5)),
    latency: ({ stage }) => stage.latencyFrames * layout.hop,
    position: (frame) => (frame + 1) * layout.hop - 1,
  });
}

describe.each(MODES)('$mode dereverberation', ({ layout, lookAheadSeconds }) => {
  const options = { layout, channelCount: 4, topHz: 4000, lookAheadSeconds };
  const dereverberated = ({ mixture }) =>
    throughStft(layout, mixture.channels, (next) => new Dereverberation(options, next));

  it.each([
    [1, 3],
    [4, 8],
  ])('raises the direct-to-reverberant ratio in a room from %i to %i s', (from, to) => {
    const ratioDb = (samples) => siSdr(between(echoing.dry.channels[0], from, to), between(samples, from, to));
    expect(ratioDb(dereverberated(echoing)) - ratioDb(echoing.mixture.channels[0])).toBeGreaterThan(2);
  });

  it.each([0, 20, 40])('leaves anechoic speech alone at an SNR of %i dB', (snr) => {
    const scene = simulate({ array, seconds: 6, seed: 2, noises: [{ kind: 'pink', snrDb: snr }] });
    expect(snrDb(scene.mixture.channels[0], dereverberated(scene))).toBeGreaterThan(25);
  });

  it('leaves a line of eight alone in a free field', () => {
    const scene = simulate({ array: 'line:8x0.05', seconds: 5, seed: 3, noises: [{ kind: 'white', snrDb: 5 }] });
    const build = (next) => new Dereverberation({ ...options, channelCount: 8, topHz: 1000 }, next);
    expect(snrDb(scene.mixture.channels[0], throughStft(layout, scene.mixture.channels, build))).toBeGreaterThan(25);
  });

  it.each([4.5, 5.5, 7])('leaves a note with a vibrato of %f Hz alone', (rateHz) => {
    const sung = vowel((time) => 220 * 2 ** (Math.sin(2 * Math.PI * rateHz * time) / 24), 4);
    const scene = simulate({ array, talkers: [{ speech: audioOf([sung]) }], noises: [{ field: 'sensor', snrDb: 30 }] });
    expect(snrDb(scene.mixture.channels[0], dereverberated(scene))).toBeGreaterThan(20);
  });

  it.each([
    ['without a room', 1, undefined],
    ['an octave lower', 0.5, undefined],
    ['in a room', 1, room],
  ])('leaves a held vowel alone %s', (_, factor, room) => {
    const talkers = [{ speech: audioOf([vowel((time) => factor * heldPitch(time), 3)]), distance: 1 }];
    const scene = simulate({ array, room, talkers, noises: [{ field: 'sensor', snrDb: 30 }] });
    expect(snrDb(between(scene.mixture.channels[0], 1), between(dereverberated(scene), 1))).toBeGreaterThan(20);
  });
});
