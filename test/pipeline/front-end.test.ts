import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { frontEnd } from '../../src/pipeline/front-end.ts';
import { describeContract } from '../support/contract.ts';
import { layoutOf } from '../support/periodograms.ts';
import { between, snrDb, throughStft } from '../support/signals.ts';

const layout = layoutOf();
const usual = { layout, beamformer: 'mvdr', dereverberation: 'auto', dereverberationTopHz: 1000 };
const { array, mixture, speech } = simulate({
  array: 'spiral:18x0.1',
  seconds: 7,
  talkers: [{ azimuthDeg: 70, distance: 100 }],
  noises: [{ field: 'sensor', snrDb: 5 }],
});

describe.each([false, true])('a front end of 18 channels, live: %s', (live) => {
  const settings = { ...usual, channelCount: 18, live };

  describeContract('it', {
    build(next) {
      const { stage, latency } = frontEnd(settings, next);
      return Object.assign(new Stft(layout, 18, 'covering', stage), { latency });
    },
    channels: mixture.channels.map((samples) => between(samples, 0, 0.8)),
    latency: live ? ({ latency }) => latency * layout.hop : undefined,
    position: (frame) => (frame + 1) * layout.hop - 1,
  });

  it.each([
    ['blind', {}],
    ['steered', { array, direction: { azimuthDeg: 70 } }],
  ])('settles on more gain than any of its parts could give when %s', (_, steering) => {
    const beam = throughStft(layout, mixture.channels, (next) => frontEnd({ ...settings, ...steering }, next).stage);
    const snrOf = (samples) => snrDb(between(speech.channels[0], 4), between(samples, 4));
    // A part of six microphones can gain 7.8 dB, and all together 12.6 dB.
    expect(snrOf(beam) - snrOf(mixture.channels[0])).toBeGreaterThan(10);
  });
});
